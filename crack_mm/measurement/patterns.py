"""Whether a crack is a single line, branches, or encloses cells. Points are complex: x + iy."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import cv2
import numpy as np

FEWEST_CELLS = 2  # One cell is a crack that goes round a stone.
LEAST_AREA = 0.02  # Of the cells, over the square of the crack's extent.
_CANVAS = 1024


def find_pattern(
    paths: Sequence[np.ndarray],
) -> tuple[Literal["single", "branching", "network"], float | None]:
    """The pattern, and the area that a network encloses. Branches share their end points."""
    meeting = Counter(end for path in paths for end in path[[0, -1]].tolist())
    if max(meeting.values()) <= 2:
        return "single", None
    if len(paths) - len(meeting) + 1 >= FEWEST_CELLS:
        area, extent = _enclosed(paths)
        if area >= LEAST_AREA * extent**2:
            return "network", area
    return "branching", None


def _enclosed(paths: Sequence[np.ndarray]) -> tuple[float, float]:
    """The area inside the outermost lines, and the longer side of their box."""
    points = np.concatenate(paths)
    corner = complex(points.real.min(), points.imag.min())
    extent = float(max(np.ptp(points.real), np.ptp(points.imag)))
    zoom = (_CANVAS - 1) / extent
    lines = [np.rint((path - corner) * zoom).view(float).reshape(-1, 2) for path in paths]
    canvas = np.zeros((_CANVAS, _CANVAS), np.uint8)
    cv2.polylines(canvas, [line.astype(np.int32) for line in lines], False, 1)
    outlines, _ = cv2.findContours(canvas, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return sum(map(cv2.contourArea, outlines)) / zoom**2, extent
