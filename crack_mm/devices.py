"""The one place that chooses a device. Where there is no GPU driver, it imports no torch."""

import ctypes
import os
import platform
import sys
from contextlib import suppress
from pathlib import Path

from crack_mm.errors import InputError

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # From glibc's malloc.h.
_LOCAL_RANKS = ("LOCAL_RANK", "SLURM_LOCALID", "OMPI_COMM_WORLD_LOCAL_RANK")


def choose_device(asked: object = None) -> str:
    """The device that was asked for, or else a GPU that works, or else the CPU.

    Apple's `mps` is used only when it is asked for.
    """
    name = str(asked or ("cuda" if _has_gpu_driver() else "cpu"))
    if name == "cpu":
        return name
    try:
        return _probe(name)
    except (AssertionError, ImportError, RuntimeError) as error:
        reason = str(error).strip().splitlines()[0]
    if asked:
        raise InputError(
            f"There is no device {name} that works here ({reason}). Name cpu, or mend it."
        )
    print(f"crack-mm: The CPU is used, because the GPU does not work: {reason}", file=sys.stderr)
    return "cpu"


def describe_device(device: str) -> str:
    import torch

    if device.startswith("cuda"):
        return torch.cuda.get_device_name(device)
    if device == "cpu":
        return f"CPU, {torch.backends.cpu.get_cpu_capability()}, {torch.get_num_threads()} threads"
    return device


def keep_freed_memory() -> None:
    """Has glibc reuse large blocks, not hand them back and fault them in again at every layer."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def _probe(name: str) -> str:
    """Runs a kernel. A GPU that is too old for the torch build still counts as available."""
    import torch

    if name == "cuda":
        local_rank = next((os.environ[key] for key in _LOCAL_RANKS if key in os.environ), "0")
        name = f"cuda:{int(local_rank) % max(1, torch.cuda.device_count())}"
    (torch.ones(2, device=name) + 1).sum().item()
    return name


def _has_gpu_driver() -> bool:
    """Asking torch would take seconds."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    with suppress(OSError):
        return bool(ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1"))
    return Path("/dev/kfd").exists()  # ROCm, which torch also calls cuda.
