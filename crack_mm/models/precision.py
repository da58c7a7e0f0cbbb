"""Which reduced precision a device runs natively."""

from contextlib import AbstractContextManager, nullcontext

import torch


def has_native_bfloat16(device: torch.device) -> bool:
    """Other devices emulate it, more slowly than they run float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device, training: bool) -> AbstractContextManager:
    """Autocast where it pays. Otherwise the caller's own autocast, if any, stays in force.

    Training in float16 needs loss scaling, which is the optimiser wrapper's to switch on.
    """
    if has_native_bfloat16(device):
        return torch.autocast(device.type, torch.bfloat16)
    if device.type == "cuda" and not training:
        return torch.autocast("cuda", torch.float16)
    return nullcontext()
