"""Reading checkpoints and model files. No code from either is run."""

import json
import pickle
import zipfile
from collections import OrderedDict
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import safetensors.torch
import torch

from crack_mm.errors import InputError
from crack_mm.io.seals import check_seal

MODEL_SUFFIX = ".safetensors"


class _Inert:
    """Stands in for whatever a checkpoint names besides tensors and containers."""

    def __init__(self, *arguments: Any) -> None: ...

    def __setstate__(self, state: Any) -> None: ...


class _TensorsOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda *arguments: torch._utils._rebuild_tensor_v2(*arguments)
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        return type(name, (_Inert,), {})


def read_checkpoint(path: Path) -> dict[str, Any]:
    """The weights under `state_dict`, and what the file says of them under `meta`."""
    if not path.is_file():
        raise InputError(f"There is no checkpoint or model file {path}.")
    try:
        content = _read_model_file(path) if path.suffix == MODEL_SUFFIX else _unpickle(path)
        return content if "state_dict" in content else {"state_dict": content}
    except Exception as error:  # A damaged archive or pickle raises almost anything.
        raise InputError(
            f"{path} is not a whole checkpoint or model file. Name a file that training or "
            "`crack-mm export` wrote, or copy it again."
        ) from error


def _read_model_file(path: Path) -> dict[str, Any]:
    weights = safetensors.torch.load(check_seal(path.read_bytes()))
    with safetensors.safe_open(path, "pt") as file:
        texts = file.metadata() or {}
    meta = {key: json.loads(text) for key, text in texts.items() if key == "crack_mm"}
    return dict(state_dict=weights, meta=meta)


def _unpickle(path: Path) -> Any:
    """mmengine stores its log history as objects, and falls back to unrestricted unpickling."""
    with zipfile.ZipFile(path) as archive:
        if archive.testzip():  # torch does not compare the checksums that it writes.
            raise ValueError("A checksum does not match")
        if any(name.endswith("constants.pkl") for name in archive.namelist()):
            raise ValueError("TorchScript is a program")
    if torch.__version__ < "2.6":  # Its `weights_only` is neither safe nor able to pass them over.
        module = SimpleNamespace(__name__="pickle", Unpickler=_TensorsOnly)
        return torch.load(path, map_location="cpu", pickle_module=module, weights_only=False)
    names = torch.serialization.get_unsafe_globals_in_checkpoint(path)
    # One class for each name: torch keeps a single name for each allowed object.
    with torch.serialization.safe_globals([(type("Inert", (_Inert,), {}), n) for n in names]):
        return torch.load(path, map_location="cpu", weights_only=True)
