"""Loading a config and applying the command line to it. Nothing here imports torch."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mmengine.config import Config

from crack_mm.errors import InputError

LOADERS = ("train_dataloader", "val_dataloader", "test_dataloader")


def shipped_configs() -> Path:
    """The folder of configs: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / ".mim" / "configs"
    return installed if installed.is_dir() else package.parent / "configs"


def load_config(path: Path, options: dict[str, Any] | None = None) -> Config:
    if not path.is_file():
        raise InputError(f"There is no config {path}. The shipped ones are in {shipped_configs()}.")
    try:
        cfg = Config.fromfile(str(path))
        cfg.merge_from_dict(options or {})
    except Exception as error:  # A config is a program, and may raise anything.
        raise InputError(f"Cannot load {path}: {type(error).__name__}: {error}") from error
    if "model" not in cfg:
        raise InputError(f"{path} has no `model`. Name a whole config, not one of its bases.")
    cfg.setdefault("work_dir", f"work_dirs/{path.stem}")
    return cfg


def data_set_key(name: str) -> str:
    """The stem of a data set's config: `DeepCrack-DB` gives `deepcrack`."""
    return name.lower().removesuffix("-db")


def data_set_config(name: str) -> Config:
    folder = shipped_configs() / "_base_" / "datasets"
    known = sorted(path.stem for path in folder.glob("[!_]*.py"))
    if data_set_key(name) not in known:
        raise InputError(f"There is no data set {name}. Choose from {', '.join(known)}.")
    return Config.fromfile(str(folder / f"{data_set_key(name)}.py"))


def use_test_set(cfg: Config, name: str) -> None:
    """Takes the test split, tolerance and TTA sizes from a shipped data set config."""
    base = data_set_config(name)
    if "test_dataloader" not in base:
        raise InputError(f"{name} has no test split: all of it is for training.")
    for key in ("test_dataloader", "test_evaluator", "test_cfg", "tta_model", "tta_pipeline"):
        cfg[key] = base[key]
    cfg.dataset_settings = base.get("dataset_settings", {})
    cfg.data_root = None


def share_data_settings(cfg: Config, overrides: dict[str, Any]) -> None:
    """Hands the top-level `data_root` and `dataset_settings` to the data set of every loader.

    A child config that only sets a variable cannot reach the dicts that its base has built. What
    a data set says for itself wins over these, and `overrides` wins over both.
    """
    shared = dict(cfg.get("dataset_settings", {}))
    if cfg.get("data_root"):
        shared["data_root"] = cfg.data_root
    for dataset in (d for loader in LOADERS for d in _datasets(cfg.get(loader))):
        dataset.update(shared | dict(dataset) | overrides)


def _datasets(node: Any) -> Iterator[dict]:
    """The data sets of a loader, inside any wrappers such as `ConcatDataset`."""
    if not node:
        return
    if "dataset" not in node and "datasets" not in node:
        yield node
    for inner in [node.get("dataset"), *node.get("datasets", [])]:
        yield from _datasets(inner)


def drop_stages(cfg: Config, *stages: str) -> None:
    """Removes the `train`, `val` or `test` settings, which the Runner wants whole or not at all."""
    for stage in stages:
        keys = ["optim_wrapper", "param_scheduler"] if stage == "train" else [f"{stage}_evaluator"]
        for key in (f"{stage}_dataloader", f"{stage}_cfg", *keys):
            cfg[key] = None
