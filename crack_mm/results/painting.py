"""Turning a mask that someone has painted over, in `masks/`, into a correction."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from crack_mm.errors import InputError
from crack_mm.io.files import file_digest
from crack_mm.io.samples import Samples
from crack_mm.io.sources import Source
from crack_mm.ops.bitmask import BitMask, row_bands
from crack_mm.results.areas import Area
from crack_mm.results.corrections import Corrections, Edit
from crack_mm.results.folder import ResultFolder
from crack_mm.results.run import Entry

BRIGHT, FAINT = 127, 24  # Levels of the brightest channel.
SOFT_EDGE = 7  # In pixels. The fading rim of a brush falls off within this, or keeps falling.
STRAY_PIXELS = 12


def corrections_with_paint(folder: ResultFolder, entry: Entry, keep: bool = True) -> Corrections:
    """A photo's corrections, with any painting that is new. With `keep`, that is saved too."""
    with folder.editing:
        corrections = folder.corrections(entry)
        edit = _new_paint(folder, entry, corrections)
        if not edit or not edit.area:
            return corrections
        if keep:
            return folder.add_edit(entry, edit.area.shape, edit)
        return replace(corrections, shape=edit.area.shape, edits=(*corrections.edits, edit))


def _new_paint(folder: ResultFolder, entry: Entry, corrections: Corrections) -> Edit | None:
    path, record = folder.path("masks", entry), folder.record(entry)
    if not path.is_file():
        return None
    digest, count = file_digest(path), len(corrections.edits)
    written = min(record.edits, count) if record else 0
    if digest in (record and record.mask_file, *(e.file for e in corrections.edits[written:])):
        return None
    painted, prediction = read_painted(path), folder.prediction(entry)
    shape = record.shape if record else corrections.shape if count else painted.shape
    predicted = prediction.mask.mask() if prediction else BitMask(shape)
    if painted.shape != predicted.shape:
        raise InputError(f"{path} is no longer the size of {entry.label}. Mend or remove it.")

    def after(edits: int) -> np.ndarray:
        return corrections.first(edits).apply(predicted).mask.bits

    # A run that was stopped may have written the mask, and not yet its record.
    if prediction and any((after(n) == painted.bits).all() for n in range(written, count + 1)):
        return None
    if record and written < count:  # The painter has not seen the latest edits, which stay.
        touched = after(written) ^ painted.bits
        painted.bits[:] = painted.bits & touched | after(count) & ~touched
    return Edit("paint", Area.of(painted), file=digest)


def read_painted(path: Path) -> BitMask:
    """Any bright colour is crack. What is dark or transparent is not."""
    source = Source(path)
    bands = map(source.strip, row_bands(source.shape)) if source.in_strips else [source.whole()]
    mask = BitMask(source.shape)
    for band in bands:
        levels = _levels(band)
        if _has_faint_strokes(levels):
            raise InputError(
                f"{path} has strokes that are too dark to be sure of. Paint cracks in white or "
                "another bright colour, and erase them in black."
            )
        mask.append(levels > BRIGHT)
    return mask


def _levels(samples: Samples) -> np.ndarray:
    levels = samples.colour.max(axis=2)
    if levels.dtype != np.uint8:
        levels = cv2.convertScaleAbs(levels, alpha=255 / _white(levels))
    if samples.alpha is not None:
        levels = (levels * (samples.alpha / _white(samples.alpha))).astype(np.uint8)
    return levels


def _white(values: np.ndarray) -> int:
    return 1 if values.dtype.kind in "bf" else np.iinfo(values.dtype).max


def _has_faint_strokes(levels: np.ndarray) -> bool:
    """Whether dim pixels form a ridge of their own, and not just the slope of a bright stroke."""
    dim = (levels > FAINT) & (levels <= BRIGHT)
    if not dim.any():
        return False
    peaks = levels == cv2.dilate(levels, np.ones((SOFT_EDGE, SOFT_EDGE), np.uint8))
    return int(np.count_nonzero(dim & peaks)) > STRAY_PIXELS
