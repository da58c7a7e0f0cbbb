"""Reading a checkpoint, and checking that it fits a model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from crack_mm.engine.work_dir import POINTER
from crack_mm.errors import InputError, listing


class _Inert:
    """Stands in for whatever a checkpoint names besides tensors and containers."""

    def __init__(self, *arguments: Any) -> None: ...

    def __setstate__(self, state: Any) -> None: ...


def read_checkpoint(path: Path) -> dict[str, Any]:
    """The checkpoint with its weights under `state_dict`. No code from the file is run.

    mmengine stores its log history as objects, and falls back to unrestricted unpickling.
    """
    if not path.is_file():
        raise InputError(f"There is no checkpoint file {path}.")
    try:
        names = torch.serialization.get_unsafe_globals_in_checkpoint(path)
        # One class for each name: torch keeps a single name for each allowed object.
        with torch.serialization.safe_globals([(type("Inert", (_Inert,), {}), n) for n in names]):
            content = torch.load(path, map_location="cpu", weights_only=True)
        return content if "state_dict" in content else {"state_dict": content}
    except Exception as error:  # A damaged archive or pickle raises almost anything.
        raise InputError(
            f"{path} is not a whole checkpoint. Name a .pth file that training wrote; "
            f"`{POINTER}` in the work folder holds the path of the newest."
        ) from error


def check_fit(weights: Mapping[str, Tensor], model: nn.Module, path: Path) -> None:
    """Refuses weights of another network, which the framework would load with only a warning."""
    wanted = model.state_dict()
    faults = [f"{key} is missing" for key in wanted if key not in weights]
    faults += [f"{key} is not in the model" for key in weights if key not in wanted]
    faults += [
        f"{key} is {list(weights[key].shape)}, not {list(tensor.shape)}"
        for key, tensor in wanted.items()
        if key in weights and weights[key].shape != tensor.shape
    ]
    if faults:
        raise InputError(
            f"{path} does not fit the config's model. Use the config that it was trained with, "
            f"which is saved in its work folder.\n{listing(faults, 3)}"
        )


def check_held_out(tested: Mapping[str, Any], meta: Mapping[str, Any], path: Path) -> None:
    """Refuses a `val` split with photos that the checkpoint was trained on.

    A hold-out is made anew by each command, so another setting or added photos can move it.
    """
    seen = set(meta.get("dataset_meta", {}).get("photos", ())) & set(tested.get("photos", ()))
    if seen and tested["split"] == "val":
        raise InputError(
            f"{path} was trained on {len(seen)} of the photos in this val split. Test with the "
            "data and the hold-out settings that it was trained with, or on a test/ folder."
        )
