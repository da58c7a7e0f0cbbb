"""Checking that a checkpoint may be scored on a split."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from crack_mm.errors import InputError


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
