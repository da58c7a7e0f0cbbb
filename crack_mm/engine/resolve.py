"""From a config and flags to the config that runs. A setting takes effect here, or stops the run.

Nothing changes a config after `resolve`.
"""

import sys
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mmengine.config import Config

from crack_mm.devices import choose_device
from crack_mm.engine.config import data_set_config, with_options
from crack_mm.engine.loaders import complete_loaders, keep_held_out
from crack_mm.errors import InputError
from crack_mm.io.shipped import resolve_model
from crack_mm.io.work_dir import last_checkpoint
from crack_mm.precision import needs_loss_scaling


@dataclass(frozen=True)
class Flags:
    """The command line. `options` are `--cfg-options`, and `data` goes to every data set.

    Attributes:
        stage: `train` or `test`. With None, the config is not yet fitted to a machine.
        more_roots: Folders of further data sets to train on.
        others: Models that a test averages with `checkpoint`.
    """

    stage: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    data: Mapping[str, Any] = field(default_factory=dict)
    more_roots: Sequence[str] = ()
    device: str | None = None
    launcher: str = "none"
    resume: bool = False
    amp: bool = False
    checkpoint: str | None = None
    others: Sequence[str] = ()
    test_set: str | None = None
    tta: bool = False
    backend: str = "auto"
    out_dir: str | None = None
    show_dir: str | None = None


def resolve(loaded: Config, flags: Flags) -> Config:
    cfg = with_options(_with_test_set(loaded, flags.test_set), flags.options)
    if flags.stage == "test":
        if flags.more_roots:
            raise InputError("A test is of one data set. Give --data-root once, and test each.")
        _drop_stage(cfg, "train")
        _drop_stage(cfg, "val")
    complete_loaders(cfg, flags.data, flags.more_roots)
    if flags.stage is None:
        return cfg
    if flags.launcher != "none" and ":" in str(flags.device):
        raise InputError("Each rank takes its own GPU. Choose them with CUDA_VISIBLE_DEVICES.")
    cfg.update(device=choose_device(flags.device), launcher=flags.launcher)
    if sys.platform != "linux":  # Elsewhere the framework's default, `fork`, crashes or is absent.
        start = cfg.setdefault("env_cfg", {}).setdefault("mp_cfg", {})
        start.setdefault("mp_start_method", "spawn")
    if flags.stage == "train":
        _set_up_training(cfg, flags)
        _fit_optimizer(cfg, flags.amp)
    else:
        _set_up_testing(cfg, flags)
    _settle_hooks(cfg)
    if cfg.get("load_from"):
        cfg.load_from = str(resolve_model(cfg.load_from))
    return cfg


def _with_test_set(loaded: Config, name: str | None) -> Config:
    """With the test split, tolerance and TTA sizes of a shipped data set config."""
    if not name:
        return loaded
    cfg, base = deepcopy(loaded), data_set_config(name)
    if "test_dataloader" not in base:
        raise InputError(f"{name} has no test split: all of it is for training.")
    for key in ("test_dataloader", "test_evaluator", "tta_model", "tta_pipeline"):
        cfg[key] = base[key]
    if (cfg.get("test_cfg") or {}).get("type") != "CrackTestLoop":
        cfg.test_cfg = base.test_cfg
    cfg.dataset_settings, cfg.data_root = base.get("dataset_settings", {}), None
    return cfg


def _set_up_training(cfg: Config, flags: Flags) -> None:
    if not cfg.get("train_dataloader") or not cfg.get("train_cfg"):
        raise InputError(f"{cfg.filename} only tests: it has no training data or no schedule.")
    if flags.resume or (cfg.get("resume") and not cfg.get("load_from")):
        # The folder's own run goes on, not the one that a fine-tuning started from.
        last = last_checkpoint(Path(cfg.work_dir))
        cfg.update(resume=bool(last), load_from=str(last) if last else cfg.get("load_from"))
    if flags.launcher != "none" and cfg.device == "cpu":
        wrapper = cfg.get("model_wrapper_cfg") or dict(
            broadcast_buffers=False, find_unused_parameters=cfg.get("find_unused_parameters", False)
        )
        cfg.model_wrapper_cfg = dict(wrapper, device_ids=None)
        cfg.sync_bn = None  # It has no CPU kernel.
    if cfg.get("val_dataloader") and not keep_held_out(cfg):
        _drop_stage(cfg, "val")


def _fit_optimizer(cfg: Config, amp: bool) -> None:
    """Our models choose bfloat16 themselves. Older GPUs and stock models need the wrapper."""
    import torch

    fast, wrapper = cfg.model.get("fast"), cfg.optim_wrapper
    if amp and (fast is False or (not fast and not cfg.device.startswith("cuda"))):
        raise InputError("--amp needs a GPU, and contradicts model.fast=False. Leave it out.")
    scales_loss = needs_loss_scaling(cfg.device) if fast else amp
    # AIFT's gradient penalty needs more range than float16 has.
    if scales_loss and cfg.model.type != "AIFT" and wrapper.get("type") in (None, "OptimWrapper"):
        wrapper.update(type="AmpOptimWrapper", loss_scale="dynamic")
    optimizer = wrapper.get("optimizer", {})
    if wrapper.get("type") == "AmpOptimWrapper" and optimizer.get("type") == "SGD":
        optimizer.pop("fused", None)  # A first step that overflows leaves its momentum unset.
    can_fuse = optimizer.get("type") in ("Adam", "AdamW") and torch.__version__ >= "2.4"
    if fast and cfg.device == "cpu" and can_fuse and not optimizer.get("foreach"):
        optimizer.setdefault("fused", True)


def _set_up_testing(cfg: Config, flags: Flags) -> None:
    if not cfg.get("test_dataloader"):
        raise InputError(f"{cfg.filename} has no test set. Name one with --dataset.")
    cfg.update(load_from=flags.checkpoint, resume=False)
    if cfg.test_cfg.get("type") == "CrackTestLoop":
        if flags.backend != "auto":
            cfg.test_cfg.backend = flags.backend
        if others := [*cfg.test_cfg.get("others", ()), *flags.others]:
            cfg.test_cfg.others = others
    elif flags.backend == "openvino" or flags.others:
        asked = "Averaging models" if flags.others else "--backend openvino"
        raise InputError(f"{asked} needs `test_cfg = dict(type='CrackTestLoop')`.")
    hooks = list(cfg.get("custom_hooks") or [])
    if flags.tta:
        if "tta_model" not in cfg:
            raise InputError("--tta needs `tta_model = dict(type='MultiScaleTTA', scales=[...])`.")
        if cfg.tta_model.type != "MultiScaleTTA":  # Ours makes its own views.
            if cfg.test_cfg.get("others"):
                raise InputError("Averaging models with --tta needs the tta_model `MultiScaleTTA`.")
            cfg.test_dataloader.dataset.pipeline = cfg.tta_pipeline
        hooks.append(dict(type="PrepareTTAHook", tta_cfg=cfg.tta_model))
    if flags.out_dir or flags.show_dir:
        hooks.append(dict(type="SaveResultsHook", out_dir=flags.out_dir, show_dir=flags.show_dir))
    cfg.custom_hooks = hooks


def _settle_hooks(cfg: Config) -> None:
    """A custom hook replaces the named one of its type. None switches a named hook off."""
    custom = {hook["type"] for hook in cfg.get("custom_hooks") or []}
    named = dict(cfg.get("default_hooks") or {}, card=dict(type="ModelCardHook"))
    for name in ("threshold", "norms"):
        if name in named and (named[name] is None or named[name]["type"] in custom):
            del named[name]
    cfg.default_hooks = named


def _drop_stage(cfg: Config, stage: str) -> None:
    """The Runner wants a stage's settings whole or not at all."""
    others = ["optim_wrapper", "param_scheduler"] if stage == "train" else [f"{stage}_evaluator"]
    cfg.update(dict.fromkeys([f"{stage}_dataloader", f"{stage}_cfg", *others]))
