"""Where the model that comes with the package is."""

import os
from pathlib import Path

from crack_mm.errors import InputError

STARTER = Path(__file__).parents[1] / "starter.safetensors"


def resolve_model(name: str | os.PathLike | None) -> Path:
    """The file that a user means: None and `starter` stand for the starter model."""
    path = STARTER if name is None or str(name) == "starter" else Path(name).expanduser()
    if not path.is_file():
        raise InputError(f"There is no checkpoint or model file {path}.")
    return path
