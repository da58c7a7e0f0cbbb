"""Where the models that come with the package are."""

import os
from pathlib import Path

from crack_mm.errors import InputError

GENERAL = Path(__file__).parents[1] / "general.safetensors"
STARTER = Path(__file__).parents[1] / "starter.safetensors"


def resolve_model(name: str | os.PathLike | None) -> Path:
    """The file that a user means. None stands for the general model."""
    text = "general" if name is None else str(name)
    path = dict(general=GENERAL, starter=STARTER).get(text) or Path(text).expanduser()
    if not path.is_file():
        raise InputError(f"There is no checkpoint or model file {path}.")
    return path
