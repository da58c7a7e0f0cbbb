"""Cracks and photos as rows of spreadsheets."""

import csv
from collections.abc import Iterable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

from crack_mm.io.files import atomic_path, not_a_formula
from crack_mm.measurement.crack import COLUMNS, Crack, rounded
from crack_mm.report.summary import Row, Summary

IMAGE_COLUMNS = (
    *("image", "verdict", "confidence", "cracks", "unit", "length", "max_width", "corrected"),
    *("checked", "scale_source", "mm_per_px", "mm_per_px_y", "area", "length_per_area"),
    *("time", "latitude", "longitude"),
)


def write_cracks(path: Path, cracks: Iterable[Crack], keep_earlier: bool = False) -> None:
    _write(path, COLUMNS, map(attrgetter(*COLUMNS), cracks), keep_earlier)


def write_images(path: Path, summary: Summary) -> None:
    failed = [dict(image=label, verdict="failed") for label in summary.run.failures]
    images = [*map(_figures, summary.rows), *failed]
    _write(path, IMAGE_COLUMNS, ([image.get(name) for name in IMAGE_COLUMNS] for image in images))


def _write(
    path: Path, columns: Sequence[str], rows: Iterable[Sequence], keep_earlier: bool = False
) -> None:
    """Each row starts with a name. Excel reads UTF-8 only after a byte order mark."""
    with (
        atomic_path(path, keep_earlier) as partial,
        partial.open("w", encoding="utf-8-sig", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows((not_a_formula(row[0]), *row[1:]) for row in rows)


def _figures(row: Row) -> dict[str, Any]:
    """The confidence is the model's in the verdict."""
    record, exif, scale = row.record, row.entry.exif, row.record.scale
    figures = dict(
        image=row.entry.label,
        verdict=row.verdict,
        cracks=len(row.cracks),
        unit=scale.unit,
        length=rounded(row.length),
        max_width=row.widest and row.widest.max_width,
        corrected=record.is_corrected,
        checked=record.is_checked,
        scale_source=scale.source,
        area=record.area,
        time=exif.time,
        latitude=exif.latitude,
        longitude=exif.longitude,
    )
    if record.area:
        figures["length_per_area"] = rounded(1000 * row.length / record.area, 4)
    if record.area and record.strongest is not None and not record.is_corrected:
        figures["confidence"] = round(record.strongest if row.cracks else 1 - record.strongest, 3)
    if scale.unit == "mm":
        figures["mm_per_px"], figures["mm_per_px_y"] = map(rounded, scale.pixel)
    return figures
