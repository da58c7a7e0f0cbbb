"""How far mixed precision moves the scores of a trained model.

python benchmarks/precision.py CONFIG CHECKPOINT --data-root DIR [--tta]

A CPU without bfloat16 emulates it: tensors are rounded, and convolutions add up in float32.
"""

import sys
import tempfile
from contextlib import ExitStack, redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from mmengine.device import get_device
from torch.utils._python_dispatch import TorchDispatchMode

from crack_mm.cli import main as crack_mm
from crack_mm.io.files import read_json
from crack_mm.models import precision


class Float32Sums(TorchDispatchMode):
    def __torch_dispatch__(self, op: Any, types: Any, args: tuple = (), kwargs: Any = None) -> Any:
        if op is torch.ops.aten.convolution.default:
            return op(*(a.float() if torch.is_tensor(a) else a for a in args)).to(args[0].dtype)
        return op(*args, **(kwargs or {}))


def scores(fast: bool, work: str) -> dict:
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(StringIO()))
        if (
            fast
            and get_device() == "cpu"
            and not precision.has_native_bfloat16(torch.device("cpu"))
        ):
            stack.enter_context(patch.object(precision, "has_native_bfloat16", lambda _: True))
            stack.enter_context(Float32Sums())
        flags = [
            "--work-dir",
            work,
            "--json",
            f"{work}/r.json",
            "--cfg-options",
            f"model.fast={fast}",
        ]
        if crack_mm(["test", *sys.argv[1:], *flags]):
            raise SystemExit(1)
        return read_json(Path(work, "r.json"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        plain, mixed = scores(False, folder), scores(True, folder)
    for key in ("ODS", "OIS", "cODS", "AIU", "F1"):
        print(f"{key}: {plain[key]:.5f} in float32, moved by {mixed[key] - plain[key]:+.5f}")
