"""Fitting a config to the machine and the launcher that it runs on."""

import ctypes
import os
import platform
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from mmengine.config import Config
from mmengine.dist import barrier

from crack_mm.engine.stack import check_stack
from crack_mm.errors import InputError

_RANK_VARIABLE = {"pytorch": "RANK", "slurm": "SLURM_PROCID", "mpi": "OMPI_COMM_WORLD_RANK"}
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # From glibc's malloc.h.


@contextmanager
def launched(cfg: Config, launcher: str) -> Iterator[None]:
    """Adapts `cfg`, and closes the process group afterwards."""
    check_stack()
    cfg.launcher = launcher
    if launcher != "none" and _RANK_VARIABLE[launcher] not in os.environ:
        raise InputError(
            f"--launcher {launcher} needs {_RANK_VARIABLE[launcher]} in the environment. Start "
            "the command with tools/dist_train.sh, tools/dist_test.sh, torchrun or srun."
        )
    if not torch.cuda.is_available():
        _adapt_to_cpu(cfg, launcher)
    try:
        yield
        barrier()  # No rank closes the group while another is still in an exchange.
    finally:
        if torch.distributed.is_available() and torch.distributed.is_initialized():
            torch.distributed.destroy_process_group()


def _adapt_to_cpu(cfg: Config, launcher: str) -> None:
    if cfg.model.get("fast"):
        _keep_freed_memory()
        optimizer = (cfg.get("optim_wrapper") or {}).get("optimizer", {})
        can_fuse = optimizer.get("type") in ("Adam", "AdamW") and torch.__version__ >= "2.4"
        if can_fuse and not optimizer.get("foreach"):
            optimizer.setdefault("fused", True)
    if launcher == "none":
        return
    # mmengine's own start-up selects a CUDA device, and SyncBN has no CPU kernel.
    if launcher == "slurm":
        _export_slurm_ranks()
    torch.distributed.init_process_group("gloo")
    cfg.sync_bn = None
    wrapper = dict(
        type="MMDistributedDataParallel",
        broadcast_buffers=False,
        find_unused_parameters=cfg.get("find_unused_parameters", False),
    )
    cfg.model_wrapper_cfg = {**(cfg.get("model_wrapper_cfg") or wrapper), "device_ids": None}


def _export_slurm_ranks() -> None:
    env = os.environ
    env.update(
        RANK=env["SLURM_PROCID"], WORLD_SIZE=env["SLURM_NTASKS"], LOCAL_RANK=env["SLURM_LOCALID"]
    )
    env.setdefault("MASTER_PORT", "29500")
    if "MASTER_ADDR" not in env:
        command = ["scontrol", "show", "hostnames", env["SLURM_NODELIST"]]
        env["MASTER_ADDR"] = subprocess.check_output(command, text=True).split()[0]


def _keep_freed_memory() -> None:
    """Has glibc reuse large blocks, not hand them back and fault them in again at every layer."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def describe_hardware() -> str:
    if torch.cuda.is_available():
        return torch.cuda.get_device_name()
    return f"CPU, {torch.backends.cpu.get_cpu_capability()}, {torch.get_num_threads()} threads"
