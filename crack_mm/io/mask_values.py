"""Counting the values that a mask holds, and telling a mask from a picture with shades."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from crack_mm.io.maps import MAP_TAG
from crack_mm.io.masks import brightness, mask_strips, not_a_mask, read_mask_values
from crack_mm.io.sources import Source
from crack_mm.ops.geometry import grown

MOST_CLASSES = 24  # More values than this are shades.
NOISE = 8  # Levels by which JPEG moves a flat area.
BLUR = 12  # In pixels: how far soft edges and JPEG's ringing reach from a crack.


@dataclass
class MaskSurvey:
    """What one mask holds.

    Attributes:
        counts: Pixels of each value.
        flat: Pixels of each value whose eight neighbours are the same. Classes have such
            interiors and blurred edges do not. Left empty for a mask of two values.
        rim: Pixels of each value along the border, which is mostly background.
    """

    path: Path
    shape: tuple[int, int]
    lossy: bool = False
    counts: Counter[int] = field(default_factory=Counter)
    flat: Counter[int] = field(default_factory=Counter)
    rim: Counter[int] = field(default_factory=Counter)

    def add(self, values: np.ndarray) -> None:
        counts = count_values(values)
        self.counts += counts
        self.rim += count_values(np.concatenate([*values[[0, -1]], *values[:, [0, -1]].T]))
        if len(counts) > MOST_CLASSES and _has_shades(brightness(values), self.lossy):
            raise not_a_mask(self.path)
        if len(counts) > 2:
            levels = values if values.dtype == np.uint8 else values.astype(np.float64)
            is_flat = cv2.morphologyEx(levels, cv2.MORPH_GRADIENT, None) == 0
            self.flat += count_values(values[is_flat])


def survey_mask(path: Path) -> MaskSurvey:
    if path.suffix.lower() == ".mat":
        values = read_mask_values(path)
        return MaskSurvey(path, (len(values), values.shape[1]), counts=count_values(values))
    source = Source(path)
    if MAP_TAG in source.header.tags:
        raise not_a_mask(path)
    survey = MaskSurvey(path, source.shape, lossy=source.format in ("JPEG", "HEIC", "AVIF"))
    for values in mask_strips(source):
        survey.add(values)
    survey.shape = source.shape
    return survey


def _has_shades(shades: np.ndarray, lossy: bool) -> bool:
    """A soft or compressed mask has a plain background, and is blurred only beside its marks."""
    counts = np.bincount(shades.ravel())
    background = int(counts.argmax())
    distance = np.abs(shades.astype(np.int32) - background)
    is_plain = min(background, abs(255 - background)) <= NOISE or counts.max() > shades.size / 2
    between = (distance > 3 * NOISE) & (distance < 0.7 * distance.max())
    if not is_plain or between.mean() > 0.3:
        return True
    marks = distance > distance.max() / 4
    near_marks = grown(marks, 2 * BLUR + 1)
    haze = (distance > (NOISE if lossy else 0)) & ~near_marks
    return bool(haze.sum() > marks.sum())


def count_values(values: np.ndarray) -> Counter[int]:
    """Sorts only what differs from the first pixel, which is nearly always background."""
    if not values.size:
        return Counter()
    first = values.flat[0]
    others = values[values != first]
    found, counts = np.unique(others, return_counts=True)
    rest = dict(zip(found.tolist(), counts.tolist(), strict=True))
    return Counter({int(first): values.size - others.size} | rest)
