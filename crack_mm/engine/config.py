"""Finding and loading a config. Nothing here imports torch."""

from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path, PurePath
from typing import Any

from mmengine.config import Config

from crack_mm.compat import reading_configs
from crack_mm.engine.carrying import carry
from crack_mm.errors import InputError
from crack_mm.io.modules import search_current_folder


def shipped_configs() -> Path:
    """The folder of configs: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / ".mim" / "configs"
    return installed if installed.is_dir() else package.parent / "configs"


def load_config(path: Path, options: Mapping[str, Any] | None = None) -> Config:
    """`path` is a file, or the name of a shipped config such as `effb5_cfd`."""
    path = path if path.is_file() else find_shipped(path)
    search_current_folder()  # For `custom_imports`.
    try:
        with reading_configs(shipped_configs(), carry):
            cfg = Config.fromfile(str(path))
    except Exception as error:  # A config is a program, and may raise anything.
        raise InputError(f"Cannot load {path}: {type(error).__name__}: {error}") from error
    if "model" not in cfg:
        raise InputError(f"{path} has no `model`. Name a whole config, not one of its bases.")
    cfg.setdefault("work_dir", f"work_dirs/{path.stem}")
    return with_options(cfg, options or {})


def with_options(cfg: Config, options: Mapping[str, Any]) -> Config:
    """A copy with `--cfg-options`, which count as one more child."""
    changed = deepcopy(cfg)
    try:
        changed.merge_from_dict(deepcopy(dict(options)))
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(f"--cfg-options do not fit {cfg.filename}: {error}") from error
    carry(changed, [cfg])
    return changed


def adopt(given: Config) -> Config:
    """A config that MMSegmentation's own loader has read, as ours would have read it."""
    if not given.filename:
        settings = deepcopy(given)
        carry(settings, [])
        return settings
    with reading_configs(shipped_configs(), lambda merged, bases: None):
        uncarried = Config.fromfile(given.filename).to_dict()
    ours = load_config(Path(given.filename))
    settings = Config(_rebase(given.to_dict(), uncarried, ours.to_dict()), filename=given.filename)
    carry(settings, [ours])
    return settings


def _rebase(given: Any, old: Any, new: Any) -> Any:
    """`new`, with the changes that lead from `old` to `given`."""
    if given == old:
        return new
    if all(isinstance(node, list) and len(node) == len(given) for node in (given, old, new)):
        return list(map(_rebase, given, old, new))
    if not all(isinstance(node, dict) for node in (given, old, new)):
        return given
    added = {key: new[key] for key in new.keys() - old.keys()}
    shared = given.keys() & old.keys() & new.keys()
    return added | given | {key: _rebase(given[key], old[key], new[key]) for key in shared}


def find_shipped(path: PurePath) -> Path:
    name = path.as_posix().removeprefix("crack_mm::").removeprefix("configs/").removesuffix(".py")
    for shipped in shipped_configs().glob("[!_]*/*.py"):
        if name in (shipped.stem, f"{shipped.parent.name}/{shipped.stem}"):
            return shipped
    raise InputError(f"There is no config {path}. The shipped ones are in {shipped_configs()}.")


def data_set_key(name: str) -> str:
    """The stem of a data set's config: `DeepCrack-DB` gives `deepcrack`."""
    return name.lower().removesuffix("-db")


def data_set_config(name: str) -> Config:
    folder = shipped_configs() / "_base_" / "datasets"
    known = sorted(path.stem for path in folder.glob("[!_]*.py"))
    if data_set_key(name) not in known:
        raise InputError(f"There is no data set {name}. Choose from {', '.join(known)}.")
    return Config.fromfile(str(folder / f"{data_set_key(name)}.py"))
