"""Cracks as rows of a spreadsheet."""

import csv
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crack_mm.io.files import atomic_path, not_a_formula
from crack_mm.measurement.cracks import WIDTHS

COLUMNS = (
    *("image", "crack", "unit", "length", *WIDTHS, "unresolved", "width_class", "area"),
    *("direction", "touches_border", "x", "y", "left", "top", "right", "bottom"),
)


@contextmanager
def write_cracks_csv(path: Path) -> Iterator[Callable[[str, Iterable[dict[str, Any]]], None]]:
    """Gives a function that adds an image's cracks."""
    with (
        atomic_path(path) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        yield lambda image, cracks: writer.writerows(
            dict(crack, image=not_a_formula(image)) for crack in cracks
        )
