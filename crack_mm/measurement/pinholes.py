"""Filling the holes inside a crack. A centre line would go round both sides of each."""

import math

import cv2
import numpy as np

TINY = 12  # The area inside the outline of a hole of about 2x3 pixels.
LARGEST = 64**2
SOLID = 0.6  # Crack fills this share of a pinhole's surroundings. A network's cell has less.


def without_pinholes(mask: np.ndarray) -> np.ndarray:
    """Of a uint8 mask of 0 and 1."""
    outlines, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes = [outlines[i] for i in np.flatnonzero(family[0, :, 3] >= 0)] if outlines else []
    filled = mask.copy()
    for hole in sorted(holes, key=cv2.contourArea):
        area = cv2.contourArea(hole)
        if area <= TINY or (area <= LARGEST and _is_in_solid_crack(filled, hole, area)):
            cv2.fillPoly(filled, [hole], 1)
    return filled


def _is_in_solid_crack(mask: np.ndarray, hole: np.ndarray, area: float) -> bool:
    left, top, width, height = cv2.boundingRect(hole)
    reach = round(math.sqrt(area))
    rows = slice(max(0, top - reach), top + height + reach)
    around = mask[rows, max(0, left - reach) : left + width + reach]
    return cv2.countNonZero(around) >= SOLID * (around.size - area)
