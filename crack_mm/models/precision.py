"""Which reduced precision a device runs natively."""

from contextlib import AbstractContextManager, nullcontext

import torch


def has_native_bfloat16(device: torch.device) -> bool:
    """Other devices emulate it, more slowly than they run float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    # A torch too old to tell, as the original OpenMMLab releases need, stays in float32.
    return device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()


def precision(device: torch.device, fast: bool, training: bool) -> AbstractContextManager:
    """Plain float32, or if `fast`, autocast where it pays and else the caller's own, if any.

    Training in float16 needs loss scaling, which is the optimiser wrapper's to switch on.
    """
    if not fast:
        return torch.autocast(device.type, enabled=False)
    if device.type == "cuda" and not training:  # Three more bits than bfloat16, at the same speed.
        return torch.autocast("cuda", torch.float16)
    if has_native_bfloat16(device):
        return torch.autocast(device.type, torch.bfloat16)
    return nullcontext()


def describe_precision(device: torch.device, fast: bool) -> str:
    """What a U-Net predicts in."""
    if fast and device.type == "cuda":
        return "float16"
    return "bfloat16 decoder" if fast and has_native_bfloat16(device) else "float32"
