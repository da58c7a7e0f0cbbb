"""The one place that chooses a precision. OpenVINO's part of it imports no torch.

| Fast path         | Training                  | Prediction                                 |
|-------------------|---------------------------|--------------------------------------------|
| GPU, from Ampere  | bfloat16                  | float16                                    |
| Older GPU         | float16 with loss scaling | float16                                    |
| CPU with bfloat16 | bfloat16                  | bfloat16, as far as the answer survives it |
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np

# The largest differences in probability, apart from one pixel in a thousand.
FULL_PRECISION = 0.002
HALF_PRECISION = 0.04


def agree(first: np.ndarray, second: np.ndarray, tolerance: float) -> bool:
    return first.shape == second.shape and np.quantile(abs(first - second), 0.999) <= tolerance


def graph_precision(has_bfloat16: bool, answer_in: Callable[[str], np.ndarray]) -> str:
    """OpenVINO's `bf16` if a photo's `answer_in` it stays near that in `f32`."""
    survives = has_bfloat16 and agree(answer_in("f32"), answer_in("bf16"), HALF_PRECISION)
    return "bf16" if survives else "f32"


def has_native_bfloat16(device: Any) -> bool:
    """Other devices emulate it, more slowly than they run float32."""
    import torch

    if _kind(device) == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    # A torch too old to tell, as the original OpenMMLab releases need, stays in float32.
    return _kind(device) == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()


def needs_loss_scaling(device: str) -> bool:
    """Whether the fast path trains in float16, which the optimiser wrapper then switches on."""
    return _kind(device) == "cuda" and not has_native_bfloat16(device)


def precision(device: Any, fast: bool, training: bool, encoder: bool = False) -> Any:
    """A context of plain float32, or if `fast`, of autocast where it pays.

    Args:
        encoder: Keeps a CPU's prediction in float32. An EfficientNet in bfloat16 moves ODS by
            over 0.001 there.
    """
    import torch

    kind = _kind(device)
    if not fast or (encoder and kind == "cpu" and not training):
        return torch.autocast(kind, enabled=False)
    if kind == "cuda" and not training:  # Three more bits than bfloat16, at the same speed.
        return torch.autocast(kind, torch.float16)
    return torch.autocast(kind, torch.bfloat16) if has_native_bfloat16(device) else nullcontext()


@contextmanager
def without_tf32(plain: bool) -> Iterator[None]:
    """From Ampere on, a GPU's float32 convolutions keep only 10 bits unless they are told to."""
    from torch.backends import cuda, cudnn

    before = cudnn.allow_tf32, cuda.matmul.allow_tf32
    if plain:
        cudnn.allow_tf32 = cuda.matmul.allow_tf32 = False
    try:
        yield
    finally:
        cudnn.allow_tf32, cuda.matmul.allow_tf32 = before


def describe_precision(device: Any, fast: bool) -> str:
    """What PyTorch predicts in."""
    if fast and _kind(device) == "cuda":
        return "float16"
    return "bfloat16 decoder" if fast and has_native_bfloat16(device) else "float32"


def _kind(device: Any) -> str:
    return str(device).partition(":")[0]
