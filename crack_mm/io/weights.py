"""Reading checkpoints and model files. No code from either is run."""

import json
import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from safetensors import safe_open

from crack_mm.errors import InputError

MODEL_SUFFIX = ".safetensors"


class _Inert:
    """Stands in for whatever a checkpoint names besides tensors and containers."""

    def __init__(self, *arguments: Any) -> None: ...

    def __setstate__(self, state: Any) -> None: ...


class _TensorsOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda *arguments: torch._utils._rebuild_tensor_v2(*arguments)
        return (
            OrderedDict
            if (module, name) == ("collections", "OrderedDict")
            else type(name, (_Inert,), {})
        )


def read_checkpoint(path: Path) -> dict[str, Any]:
    """The weights under `state_dict`, beside a checkpoint's `meta` or a model file's `notes`."""
    if not path.is_file():
        raise InputError(f"There is no checkpoint or model file {path}.")
    try:
        content = _read_model_file(path) if path.suffix == MODEL_SUFFIX else _unpickle(path)
        return content if "state_dict" in content else {"state_dict": content}
    except Exception as error:  # A damaged archive or pickle raises almost anything.
        raise InputError(
            f"{path} is not a whole checkpoint or model file. Name a file that training or "
            "`crack-mm export` wrote; `last_checkpoint` in a work folder names its newest."
        ) from error


def _read_model_file(path: Path) -> dict[str, Any]:
    with safe_open(path, "pt") as file:
        names, notes = file.keys(), file.metadata() or {}
        return dict(
            state_dict={name: file.get_tensor(name) for name in names},
            notes=json.loads(notes.get("crack_mm", "{}")),
        )


def _unpickle(path: Path) -> Any:
    """mmengine stores its log history as objects, and falls back to unrestricted unpickling."""
    if torch.__version__ < "2.6":  # Its `weights_only` is neither safe nor able to pass them over.
        if any(name.endswith("constants.pkl") for name in zipfile.ZipFile(path).namelist()):
            raise ValueError("TorchScript is a program")
        module = SimpleNamespace(__name__="pickle", Unpickler=_TensorsOnly)
        return torch.load(path, map_location="cpu", pickle_module=module, weights_only=False)
    names = torch.serialization.get_unsafe_globals_in_checkpoint(path)
    # One class for each name: torch keeps a single name for each allowed object.
    with torch.serialization.safe_globals([(type("Inert", (_Inert,), {}), n) for n in names]):
        return torch.load(path, map_location="cpu", weights_only=True)
