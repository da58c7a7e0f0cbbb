"""The checked photos of a results folder, as a data set."""

from functools import partial
from pathlib import Path

import numpy as np

from crack_mm.catalog.examples import Catalog, Example, Split
from crack_mm.errors import InputError
from crack_mm.io.drawings import Drawing, Shape
from crack_mm.ops.bitmask import BitMask
from crack_mm.results.areas import Area
from crack_mm.results.corrections import Corrections
from crack_mm.results.folder import ResultFolder
from crack_mm.results.migration import is_format_1
from crack_mm.results.painting import corrections_with_paint

PLACES = 32


def find_reviewed(root: Path) -> Catalog:
    """What nobody has checked is left out, since a model must not learn its own false alarms."""
    folder, split, seen = ResultFolder(root), Split(), set()
    entries = [] if is_format_1(folder) else folder.read_run().entries
    for entry in entries:
        if entry.digest in seen or not folder.corrections(entry).is_checked:
            continue
        seen.add(entry.digest)
        source = folder.find_photo(entry)
        if not source:
            split.unpaired.append(
                f"{entry.label} is checked, but is no longer where it was. Run `crack-mm predict` "
                "on its new folder, with the same --out."
            )
            continue
        corrections = corrections_with_paint(folder, entry, keep=False)
        corrected = corrections.apply(BitMask(corrections.shape))
        layers = dict(crack=corrected.mask, ignore=corrected.left_out)
        shapes = [Shape(name, partial(_paint, Area.of(m))) for name, m in layers.items() if m.any()]
        label = Drawing(folder.path("corrections", entry), tuple(shapes), corrections.shape)
        split.examples.append(Example(source.path, label, corrected_at=_places(corrections)))
    if not seen:
        raise InputError(
            f"{root} is a results folder in which no photo is marked as checked. Run "
            f"`crack-mm review {root}`, correct some photos, and mark them."
        )
    name = f"{root.resolve().name} ({len(seen)} checked photos)"
    return Catalog(name, dict(train=split), may_lack_cracks=True)


def _places(corrections: Corrections) -> tuple[tuple[int, int], ...]:
    """Pixels along each crack that was rejected or drawn."""
    places: list[tuple[int, int]] = []
    for edit in corrections.standing:
        if edit.area and edit.kind in ("reject", "draw"):
            pixels = np.argwhere(edit.area.mask()[:]) + np.array([edit.area.top, edit.area.left])
            places += map(tuple, pixels[:: len(pixels) // PLACES + 1].tolist())
    return tuple(places)


def _paint(area: Area, target: np.ndarray, value: int, line_width: int) -> None:
    target[area.mask()[:]] = value
