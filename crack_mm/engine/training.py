"""Training from a loaded config."""

from pathlib import Path

import torch
from mmengine.config import Config
from mmengine.logging import print_log
from mmengine.registry import init_default_scope
from mmseg.registry import DATASETS

from crack_mm.engine.config import drop_stages
from crack_mm.engine.launch import launched
from crack_mm.engine.runner import CrackRunner
from crack_mm.engine.work_dir import last_checkpoint
from crack_mm.errors import InputError
from crack_mm.models.precision import has_native_bfloat16


def train(
    cfg: Config, launcher: str = "none", resume: bool = False, amp: bool = False
) -> Path | None:
    """Runs the config's schedule, and returns the last checkpoint."""
    if not cfg.get("train_dataloader") or not cfg.get("train_cfg"):
        raise InputError(f"{cfg.filename} only tests: it has no training data or no schedule.")
    _resume_from_work_dir(cfg, resume)
    _scale_float16_loss(cfg, amp)
    with launched(cfg, launcher):
        _drop_impossible_validation(cfg)
        CrackRunner.from_cfg(cfg).train()
    return last_checkpoint(Path(cfg.work_dir))


def _resume_from_work_dir(cfg: Config, asked: bool) -> None:
    """Goes on with the folder's own run, not with the one that a fine-tuning started from."""
    if asked or (cfg.get("resume") and not cfg.get("load_from")):
        last = last_checkpoint(Path(cfg.work_dir))
        cfg.resume = last is not None
        if last:
            cfg.load_from = str(last)


def _scale_float16_loss(cfg: Config, amp: bool) -> None:
    """Our models choose bfloat16 themselves. Older GPUs and stock models need the wrapper."""
    if not torch.cuda.is_available() or cfg.optim_wrapper.get("type") not in (None, "OptimWrapper"):
        return
    if cfg.model.type == "AIFT":  # Its gradient penalty needs more range than float16 has.
        return
    if not has_native_bfloat16(torch.device("cuda")) if cfg.model.get("fast") else amp:
        cfg.optim_wrapper.update(type="AmpOptimWrapper", loss_scale="dynamic")


def _drop_impossible_validation(cfg: Config) -> None:
    """Trains on everything if a hold-out is wanted but none can be made."""
    settings = (cfg.get("val_dataloader") or {}).get("dataset", {})
    if "holdout" not in settings:
        return
    init_default_scope(cfg.default_scope)
    if "val" not in DATASETS.build(dict(settings, lazy_init=True)).audit.catalog.splits:
        drop_stages(cfg, "val")
        if settings["holdout"]:
            print_log(
                "Nothing is held out: by their names, all training images are crops of one photo. "
                "If they are separate photos, set `group='(.*)'` in dataset_settings."
            )
