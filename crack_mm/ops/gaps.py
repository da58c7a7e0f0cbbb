"""Hiding an image's no-data areas from a network, which would take their edges for cracks."""

import cv2
import numpy as np

from crack_mm.ops.geometry import grown

FRINGE = 2  # Resampling and compression darken this many pixels beside a gap.
_CELL = 8


def with_fringe(valid: np.ndarray) -> np.ndarray:
    """The pixels in and along the gaps."""
    return grown(~valid, 2 * FRINGE + 1)


def fill_gaps(photo: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Paints the gaps of a (H, W, 3) uint8 photo, in place, in the colour of what lies nearest."""
    known = (~gaps).view(np.uint8) * np.uint8(255)
    cells = max(1, photo.shape[1] // _CELL), max(1, photo.shape[0] // _CELL)
    colour, weight = (
        cv2.resize(layer, cells, interpolation=cv2.INTER_AREA).astype(np.float32)
        for layer in (cv2.bitwise_and(photo, photo, mask=known), known)
    )
    fill = cv2.convertScaleAbs(_spread(colour, weight[..., None] / 255))
    return cv2.copyTo(cv2.resize(fill, photo.shape[1::-1]), gaps.view(np.uint8), photo)


def _spread(colour: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Completes colours that are multiplied by their `weight` from ever coarser averages."""
    if weight.size == 1:
        return colour / max(weight.item(), 1e-6)
    coarse = _spread(cv2.pyrDown(colour), cv2.pyrDown(weight)[..., None])
    return colour + (1 - weight) * cv2.resize(coarse, colour.shape[1::-1])
