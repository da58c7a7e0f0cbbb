"""The part of `resolve` that tells each data set its folder and its settings."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from mmengine.config import Config

from crack_mm.catalog.benchmarks import recognise_benchmark
from crack_mm.engine.carrying import LOADERS, datasets, shared_data_settings, training_steps
from crack_mm.errors import InputError


def complete_loaders(cfg: Config, overrides: Mapping[str, Any], more_roots: Sequence[str]) -> None:
    """`overrides` go to every data set. Training and validation also get `more_roots`."""
    if "data_root" in overrides:
        _refuse_several_roots(cfg)
    if cfg.get("data_root"):
        cfg.data_root = overrides.get("data_root", cfg.data_root)
    for key, loader in cfg.items():
        if key.endswith("_dataloader") and loader and not loader.get("num_workers"):
            loader["persistent_workers"] = False
    for dataset in _with_files(cfg):
        dataset.update(shared_data_settings(cfg) | dict(dataset) | dict(overrides))
    roots = [str(dataset.get("data_root")) for dataset in _with_files(cfg)]
    if cfg.get("data_root") and roots and not any(r.startswith(cfg.data_root) for r in roots):
        raise InputError(
            f"`data_root` is {cfg.data_root}, but the data sets name their own: {roots[0]}. "
            "Pass --data-root, or set data_root in each loader's `dataset`."
        )
    if more_roots:
        for dataset in _with_files(cfg, ["train_dataloader", "val_dataloader"]):
            _concatenate(dataset, more_roots)
    _check_crop_size(cfg)


def keep_held_out(cfg: Config) -> bool:
    """Leaves the data sets that have nothing held out from validation. False if none is left."""
    validation = cfg.val_dataloader.get("dataset", {})
    parts = validation.get("datasets", [validation])
    kept = [part for part in parts if "holdout" not in part or _has_val_split(part)]
    if len(kept) < len(parts) and parts[0].get("holdout"):
        print(
            "Nothing is held out: by their names, all training images are crops of one photo. "
            "If they are separate photos, set `group='(.*)'` in dataset_settings."
        )
    if kept and "datasets" in validation:
        validation["datasets"] = kept
    return bool(kept)


def _with_files(cfg: Config, loaders: Sequence[str] = LOADERS) -> list[dict]:
    return [part for part in datasets(cfg, loaders) if part.get("type") != "GeneratedDataset"]


def _refuse_several_roots(cfg: Config) -> None:
    for loader in LOADERS:
        roots = {str(part.get("data_root")) for part in _with_files(cfg, [loader])}
        if len(roots) > 1:
            raise InputError(
                f"{loader} reads {' and '.join(sorted(roots))}, and --data-root would put one "
                "folder in the place of all. Leave it out, and set each data_root in the config."
            )


def _concatenate(dataset: dict, more_roots: Sequence[str]) -> None:
    """Makes `dataset` a `ConcatDataset` of itself and of its like in each other folder."""
    roots = [Path(root).resolve() for root in (dataset["data_root"], *more_roots)]
    if len(set(roots)) < len(roots):
        raise InputError("--data-root names one folder twice. Name each once.")
    own = deepcopy(dict(dataset))
    share = {"share": own.pop("share")} if "share" in own else {}
    others = [
        dict(deepcopy(own), data_root=root, type=_type_for(Path(root), own["type"]))
        for root in more_roots
    ]
    dataset.clear()
    dataset.update(share, type="ConcatDataset", datasets=[own, *others])


def _type_for(root: Path, configured: str) -> str:
    """A public data set's own class. Another folder is read as one's own data."""
    from crack_mm.datasets import CrackDataset

    public = {k.BENCHMARK: k.__name__ for k in CrackDataset.__subclasses__() if k.BENCHMARK}
    if configured != "CrackDataset" and configured not in public.values():
        return configured
    return public.get(recognise_benchmark(root) or "", "CrackDataset")


def _has_val_split(dataset: Mapping[str, Any]) -> bool:
    from mmengine.registry import DefaultScope
    from mmseg.registry import DATASETS

    with DefaultScope.overwrite_default_scope("mmseg"):
        return "val" in DATASETS.build(dict(dataset, lazy_init=True)).audit.catalog.splits


def _check_crop_size(cfg: Config) -> None:
    if not cfg.get("crop_size") or not cfg.get("train_dataloader"):
        return
    crops = [step.get("crop_size", step.get("size")) for step in training_steps(cfg)]
    if _sides(cfg.crop_size) not in map(_sides, crops):
        raise InputError(
            f"`crop_size` is {cfg.crop_size}, but no step of train_dataloader's pipeline crops "
            "to that. Set the size in the pipeline; for AIFT, set `patch_size` in the model "
            "and data set."
        )


def _sides(size: Any) -> tuple:
    return tuple(size) if isinstance(size, list | tuple) else (size, size)
