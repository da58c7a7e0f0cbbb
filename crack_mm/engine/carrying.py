"""Settings that have two names, such as `batch_size` and `train_dataloader.batch_size`.

A child that sets only a variable cannot reach the dicts that its base has built from it. So after
each file, and after the command line, what changed under one name is carried to the other.
"""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from typing import Any

from crack_mm.errors import InputError

LOADERS = ("train_dataloader", "val_dataloader", "test_dataloader")
_SQUARE_CROPS = ("RandomZoomCrop", "RandomView", "GenerateSurface")


def carry(cfg: Any, bases: Sequence[Any]) -> None:
    """Brings the names together in `cfg`, which is one file merged with its `bases`."""
    inherited = {key: base[key] for base in bases for key in base}
    for name in ("train_pipeline", "test_pipeline"):
        _carry_pipeline(cfg, inherited, name)
    _carry_data_settings(cfg, inherited)
    _carry_peak_rate(cfg, inherited)
    if cfg.get("train_dataloader"):
        # What a base without the loader has set is new to the loader.
        carried: Any = next((base for base in bases if base.get("train_dataloader")), {})
        _carry_batch_size(cfg, carried)
        _carry_crop_size(cfg, carried)


def datasets(cfg: Any, loaders: Sequence[str] = LOADERS) -> list[dict]:
    """The data sets of a config's loaders, inside any wrappers such as `ConcatDataset`."""
    nodes = _walk([cfg.get(name) for name in loaders], "dataset", "datasets")
    return [node for node in nodes if "dataset" not in node and "datasets" not in node]


def training_steps(cfg: Any) -> list[dict]:
    """The steps of the training pipelines, and those inside wrappers such as `RandomChoice`."""
    pipelines = [dataset.get("pipeline") for dataset in datasets(cfg, ["train_dataloader"])]
    return list(_walk(pipelines, "transforms"))


def _carry_pipeline(cfg: Any, inherited: dict, name: str) -> None:
    old, new = _plain(inherited.get(name)), _plain(cfg.get(name))
    if not old or new == old or not datasets(cfg):
        return
    for dataset in datasets(cfg):
        if _plain(dataset.get("pipeline")) == old:
            dataset["pipeline"] = deepcopy(cfg[name])
    before, after = ([_plain(d.get("pipeline")) for d in datasets(c)] for c in (inherited, cfg))
    if before == after and new not in after:
        raise InputError(
            f"`{name}` is changed, but no loader uses it. Set the data set's own `pipeline`."
        )


def _carry_data_settings(cfg: Any, inherited: dict) -> None:
    """A work folder's config has copies of them in each data set."""
    old, new = shared_data_settings(inherited), shared_data_settings(cfg)
    for dataset in datasets(cfg):
        for key in old.keys() & new.keys() & dataset.keys():
            if dataset[key] == old[key]:
                dataset[key] = new[key]


def shared_data_settings(cfg: Any) -> dict[str, Any]:
    root = dict(data_root=cfg["data_root"]) if cfg.get("data_root") else {}
    return dict(cfg.get("dataset_settings") or {}) | root


def _carry_peak_rate(cfg: Any, inherited: dict) -> None:
    """`OneCycleLR`'s `eta_max` would replace the optimiser's `lr`, so it becomes that."""
    old, optimizer = ((c.get("optim_wrapper") or {}).get("optimizer", {}) for c in (inherited, cfg))
    for scheduler in _walk(cfg.get("param_scheduler")):
        peak = scheduler.get("eta_max")
        if optimizer and scheduler.get("type") == "OneCycleLR" and isinstance(peak, int | float):
            if optimizer.get("lr") not in (None, old.get("lr"), peak):
                raise InputError("The optimiser's `lr` and the cycle's `eta_max` differ. Set `lr`.")
            optimizer["lr"] = scheduler.pop("eta_max")


def _carry_batch_size(cfg: Any, carried: Any) -> None:
    loader = cfg["train_dataloader"]
    if not cfg.get("batch_size"):
        return
    if cfg["batch_size"] != carried.get("batch_size"):
        inherited = carried.get("train_dataloader", {}).get("batch_size")
        if carried and loader.get("batch_size") not in (inherited, cfg["batch_size"]):
            raise InputError("`batch_size` and `train_dataloader.batch_size` differ. Set only one.")
        loader["batch_size"] = cfg["batch_size"]
    cfg["batch_size"] = loader["batch_size"]


def _carry_crop_size(cfg: Any, carried: Any) -> None:
    crops, size = _square_crops(training_steps(cfg)), cfg.get("crop_size")
    if not crops and _square_crops(training_steps(carried)) and size == carried.get("crop_size"):
        cfg["crop_size"] = None  # It belonged to a pipeline that this child has replaced.
    if not size or not crops:
        return
    if size != carried.get("crop_size"):
        sides = set(size) if isinstance(size, list | tuple) else {size}
        if len(sides) > 1:
            raise InputError(f"`crop_size` is {size}, but crops are squares, which can be turned.")
        for step in crops + _square_crops(_walk(cfg.get("train_pipeline"), "transforms")):
            step["size"] = min(sides)
    elif _plain(size) not in (crops[0]["size"], [crops[0]["size"]] * 2):
        cfg["crop_size"] = crops[0]["size"]


def _square_crops(steps: Iterable[dict]) -> list[dict]:
    return [step for step in steps if step.get("type") in _SQUARE_CROPS]


def _walk(node: Any, *keys: str) -> Iterator[dict]:
    """The dicts in `node`, and those that they hold under `keys`."""
    if isinstance(node, dict):
        yield node
        node = [node.get(key) for key in keys]
    for inner in node if isinstance(node, list | tuple) else []:
        yield from _walk(inner, *keys)


def _plain(node: Any) -> Any:
    """For comparing: without tuples, and without the scope that an `mmseg::` base stamps."""
    if isinstance(node, dict):
        return {key: _plain(value) for key, value in node.items() if key != "_scope_"}
    return list(map(_plain, node)) if isinstance(node, list | tuple) else node
