"""Cracks and photos as rows of spreadsheets."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crack_mm.io.files import atomic_path, not_a_formula
from crack_mm.measurement.cracks import WIDTHS

COLUMNS = (
    *("image", "crack", "unit", "length", *WIDTHS, "unresolved", "width_class", "area"),
    *("direction", "touches_border", "x", "y", "left", "top", "right", "bottom", "confidence"),
)
IMAGE_COLUMNS = (
    "image",
    "verdict",
    "confidence",
    "cracks",
    "unit",
    "length",
    "max_width",
    "corrected",
)

AddRows = Callable[[str, Iterable[dict[str, Any]]], None]


@contextmanager
def write_table(path: Path, columns: Sequence[str] = COLUMNS) -> Iterator[AddRows]:
    """Gives a function that adds an image's rows."""
    with (
        atomic_path(path) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        yield lambda image, rows: writer.writerows(
            dict(r, image=not_a_formula(image)) for r in rows
        )


def image_row(record: dict[str, Any]) -> dict[str, Any]:
    """A photo's verdict and totals. The confidence is the model's in that verdict."""
    cracks, strongest = record["cracks"], record.get("strongest")
    corrected = record["mask_digest"] != record["predicted_digest"]
    confidence = None
    if strongest is not None and not corrected:
        confidence = round(strongest if cracks else 1 - strongest, 3)
    widths = [crack["max_width"] for crack in cracks if crack["unresolved"] is False]
    return dict(
        verdict="cracked" if cracks else "no crack",
        confidence=confidence,
        cracks=len(cracks),
        unit=record["unit"],
        length=float(f"{sum(crack['length'] for crack in cracks):.6g}"),
        max_width=max(widths, default=None),
        corrected=corrected,
    )
