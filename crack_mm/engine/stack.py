"""The installed OpenMMLab packages, which come in two families with the same import names."""

import io
import logging
from contextlib import redirect_stdout
from importlib import import_module, metadata

from crack_mm.errors import InputError

_PACKAGES = ("mmengine", "mmcv", "mmsegmentation", "mmpretrain")
# What the framework says about its own use of itself.
_NOISE = ('"FileClient" will be deprecated', '"HardDiskBackend" is the alias', "`save_param_sched")


def is_installed(distribution: str) -> bool:
    return any(True for _ in metadata.distributions(name=distribution))


def check_stack() -> None:
    originals = [name + form for name in _PACKAGES for form in ("", "-lite")]
    pairs = [(name, f"onedl-{name.removesuffix('-lite')}") for name in originals]
    if both := " ".join(f"{a} {b}" for a, b in pairs if is_installed(a) and is_installed(b)):
        raise InputError(
            "The original OpenMMLab packages and their onedl continuations have overwritten each "
            f"other's files. Run `pip uninstall {both}`, and install one family again."
        )
    with redirect_stdout(io.StringIO()):  # It prints that an optional cloud client is absent.
        import_module("mmseg.datasets")


def is_worth_logging(record: logging.LogRecord) -> bool:
    return not str(record.msg).startswith(_NOISE)
