"""Top-level settings of a config, carried to the places that use them.

A child config that only sets a variable cannot reach the dicts that its base has built.
"""

from collections.abc import Iterator
from typing import Any

from mmengine.config import Config

from crack_mm.errors import InputError

LOADERS = ("train_dataloader", "val_dataloader", "test_dataloader")
_SQUARE_CROPS = ("RandomZoomCrop", "GenerateSurface")


def apply_shorthands(cfg: Config, overrides: dict[str, Any]) -> None:
    """Spends `crop_size`, `batch_size`, `data_root` and `dataset_settings`, or says why not.

    Args:
        overrides: Settings for every data set, which win over all others.
    """
    if cfg.get("train_dataloader"):
        if cfg.get("crop_size"):
            _set_crop_size(cfg)
        if cfg.get("batch_size"):
            cfg.train_dataloader.batch_size = cfg.pop("batch_size")
    if cfg.get("data_root") and "data_root" in overrides:
        cfg.data_root = overrides["data_root"]
    for loader in filter(None, map(cfg.get, LOADERS)):
        complete_loader(loader, cfg, overrides)
    if cfg.get("data_root"):
        _check_data_root(cfg)


def complete_loader(loader: dict, cfg: Config, overrides: dict[str, Any]) -> None:
    if not loader.get("num_workers"):
        loader["persistent_workers"] = False
    shared = dict(cfg.get("dataset_settings", {}))
    if cfg.get("data_root"):
        shared["data_root"] = cfg.data_root
    datasets = [d for d in _datasets(loader) if d.get("type") != "GeneratedDataset"]
    for dataset in datasets:
        dataset.update(shared | dict(dataset) | overrides)


def _check_data_root(cfg: Config) -> None:
    datasets = [dataset for loader in LOADERS for dataset in _datasets(cfg.get(loader))]
    roots = [str(dataset["data_root"]) for dataset in datasets if "data_root" in dataset]
    if roots and not any(root.startswith(cfg.data_root) for root in roots):
        raise InputError(
            f"`data_root` is {cfg.data_root}, but the data sets name their own: {roots[0]}. "
            "Pass --data-root, or set data_root in each loader's `dataset`."
        )


def _set_crop_size(cfg: Config) -> None:
    size = cfg.crop_size
    sides = tuple(size) if isinstance(size, list | tuple) else (size, size)
    steps = list(_steps([d.get("pipeline", []) for d in _datasets(cfg.train_dataloader)]))
    ours = [step for step in steps if step["type"] in _SQUARE_CROPS]
    if ours and len(set(sides)) == 1:
        for step in ours:
            step["size"] = sides[0]
        cfg.pop("crop_size")
    elif ours:
        raise InputError(
            f"`crop_size` is {size}, but crops are squares, so that they can be turned."
        )
    elif not any(step.get("crop_size") in (size, sides, list(sides)) for step in steps):
        raise InputError(
            f"`crop_size` is {size}, but no step of train_dataloader's pipeline crops to that. Set "
            "the size in the pipeline itself; for AIFT, set `patch_size` in the model and data set."
        )


def _steps(node: Any) -> Iterator[dict]:
    """The steps of a pipeline, and those inside wrappers such as `RandomChoice`."""
    if isinstance(node, dict):
        yield node
        node = node.get("transforms", [])
        node = [node] if isinstance(node, dict) else node
    for inner in node if isinstance(node, list | tuple) else []:
        yield from _steps(inner)


def _datasets(node: Any) -> Iterator[dict]:
    """The data sets of a loader, inside any wrappers such as `ConcatDataset`."""
    if not node:
        return
    if "dataset" not in node and "datasets" not in node:
        yield node
    for inner in [node.get("dataset"), *node.get("datasets", [])]:
        yield from _datasets(inner)
