"""Setting up this process for a resolved config: its device, its ranks and its memory."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from mmengine.config import Config
from mmengine.dist import barrier

from crack_mm.compat import use_device
from crack_mm.devices import keep_freed_memory
from crack_mm.errors import InputError
from crack_mm.precision import without_tf32

_RANK_VARIABLE = {"pytorch": "RANK", "slurm": "SLURM_PROCID", "mpi": "OMPI_COMM_WORLD_RANK"}


@contextmanager
def launched(cfg: Config) -> Iterator[None]:
    """Closes the process group afterwards."""
    launcher, fast = cfg.launcher, cfg.model.get("fast")
    if launcher != "none" and _RANK_VARIABLE[launcher] not in os.environ:
        raise InputError(
            f"--launcher {launcher} needs {_RANK_VARIABLE[launcher]} in the environment. Start "
            "the command with tools/dist_train.sh, tools/dist_test.sh, torchrun or srun."
        )
    use_device(torch.device(cfg.device).type)
    if cfg.device.startswith("cuda"):
        torch.cuda.set_device(cfg.device)
    elif launcher != "none":  # mmengine's own start-up would select a CUDA device.
        if launcher == "slurm":
            _export_slurm_ranks()
        torch.distributed.init_process_group("gloo")
    if fast and cfg.device == "cpu":
        keep_freed_memory()
    try:
        with without_tf32(fast is False):
            yield
        barrier()  # No rank closes the group while another is still in an exchange.
    finally:
        if torch.distributed.is_available() and torch.distributed.is_initialized():
            torch.distributed.destroy_process_group()


def _export_slurm_ranks() -> None:
    env = os.environ
    env["RANK"], env["LOCAL_RANK"] = env["SLURM_PROCID"], env["SLURM_LOCALID"]
    env["WORLD_SIZE"] = env["SLURM_NTASKS"]
    env.setdefault("MASTER_PORT", "29500")
    if "MASTER_ADDR" not in env:
        command = ["scontrol", "show", "hostnames", env["SLURM_NODELIST"]]
        env["MASTER_ADDR"] = subprocess.check_output(command, text=True).split()[0]
