"""What tests that build models and run configs share."""

import json
import sys
from pathlib import Path

import pytest
import torch
from mmengine.logging import MMLogger
from mmengine.registry import init_default_scope
from mmengine.utils import ManagerMixin
from mmseg.registry import MODELS

from crack_mm.compat import is_installed
from crack_mm.engine.config import load_config
from crack_mm.engine.resolve import Flags, resolve

REPO = Path(__file__).parents[1]
CONFIGS = REPO / "configs" / "crack"
TINY_AIFT = REPO / "tests" / "tiny_aift.py"
TINY = REPO / "tests" / "tiny.py"
TINY_SMALL = REPO / "tests" / "tiny_small.py"
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
ORIGINAL_STACK = is_installed("mmsegmentation")
without_torch = pytest.mark.skipif(ORIGINAL_STACK, reason="the original mmseg always imports torch")


def build_model(config=TINY, **options):
    init_default_scope("mmseg")
    model = MODELS.build(load_config(config, {f"model.{k}": v for k, v in options.items()}).model)
    model.eval()
    return model


def forget_runners():
    """The framework shares loggers and message hubs between runs that start in the same second."""
    if "mmengine.runner" not in sys.modules:
        return
    for logger in MMLogger._instance_dict.values():
        for handler in logger.handlers:
            handler.close()
    pending = ManagerMixin.__subclasses__()
    while pending:
        kind = pending.pop()
        kind._instance_dict.clear()
        pending += kind.__subclasses__()


def read(path):
    return json.loads(Path(path).read_text())


def child(folder, base, text="", name="child"):
    Path(folder, f"{name}.py").write_text(f"_base_ = {base!r}\n{text}")
    return Path(folder, f"{name}.py")


def resolved(path, options=None, **flags):
    return resolve(load_config(Path(path)), Flags(options=options or {}, **flags))
