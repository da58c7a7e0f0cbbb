"""Loading a config and applying the command line to it. Nothing here imports torch."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.config.utils import MODULE2PACKAGE

from crack_mm.engine.stack import is_installed
from crack_mm.errors import InputError


def shipped_configs() -> Path:
    """The folder of configs: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / ".mim" / "configs"
    return installed if installed.is_dir() else package.parent / "configs"


def load_config(path: Path, options: dict[str, Any] | None = None) -> Config:
    """`path` is a file, or the name of a shipped config such as `effb5_cfd`."""
    path = _find_config(path)
    try:
        with _package_bases():
            cfg = Config.fromfile(str(path))
        _check_train_pipeline(path)
        cfg.merge_from_dict(options or {})
    except Exception as error:  # A config is a program, and may raise anything.
        raise InputError(f"Cannot load {path}: {type(error).__name__}: {error}") from error
    if "model" not in cfg:
        raise InputError(f"{path} has no `model`. Name a whole config, not one of its bases.")
    cfg.setdefault("work_dir", f"work_dirs/{path.stem}")
    return cfg


def _find_config(path: Path) -> Path:
    if path.is_file():
        return path
    name = str(path).removeprefix("crack_mm::").removeprefix("configs/").removesuffix(".py")
    for shipped in shipped_configs().glob("[!_]*/*.py"):
        if name in (shipped.stem, f"{shipped.parent.name}/{shipped.stem}"):
            return shipped
    raise InputError(f"There is no config {path}. The shipped ones are in {shipped_configs()}.")


@contextmanager
def _package_bases() -> Iterator[None]:
    """Makes `crack_mm::` and `mmseg::` bases work.

    The framework's own way would stamp our scope on every node, and not find a checkout's configs.
    """
    if is_installed("onedl-mmsegmentation"):
        MODULE2PACKAGE["mmseg"] = "mmseg"
    stock = Config._get_cfg_path

    def find(base: str, child: str) -> tuple[str, str | None]:
        package, _, name = base.partition("::")
        return (
            (str(shipped_configs() / name), None) if package == "crack_mm" else stock(base, child)
        )

    Config._get_cfg_path = staticmethod(find)
    try:
        yield
    finally:
        Config._get_cfg_path = staticmethod(stock)


def _check_train_pipeline(path: Path) -> None:
    text = path.read_text("utf-8")
    if "_base_" in text and "train_pipeline" in text and not re.search(r"\bpipeline\b", text):
        raise InputError(
            "It changes `train_pipeline`, which its base's loader has already copied. Add "
            "`train_dataloader = dict(dataset=dict(pipeline=train_pipeline))`, or set `crop_size`."
        )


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


def drop_stages(cfg: Config, *stages: str) -> None:
    """Removes the `train`, `val` or `test` settings, which the Runner wants whole or not at all."""
    for stage in stages:
        keys = ["optim_wrapper", "param_scheduler"] if stage == "train" else [f"{stage}_evaluator"]
        for key in (f"{stage}_dataloader", f"{stage}_cfg", *keys):
            cfg[key] = None
