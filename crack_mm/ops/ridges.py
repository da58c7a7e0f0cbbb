"""Non-maximum suppression across ridges, as the edge benchmarks do it."""

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

RADIUS = 2
MULTIPLIER = 1.01
BORDER = 5
BLUR_RADIUS = 4


def suppress_non_maxima(probability: np.ndarray) -> np.ndarray:
    """Zeroes each pixel that has a clearly stronger one across its ridge, and fades the border."""
    if min(probability.shape) < 2:
        return probability
    rows, columns = np.nonzero(probability)
    angles = _across_ridge(probability, rows, columns)
    across = np.stack([np.sin(angles), np.cos(angles)])
    strength = probability[rows, columns] * MULTIPLIER
    beaten = np.zeros(len(rows), bool)
    for step in {*range(-RADIUS, RADIUS + 1)} - {0}:
        points = np.stack([rows, columns]) + step * across
        beaten |= strength < map_coordinates(probability, points, order=1, mode="nearest")
    border = min(BORDER, min(probability.shape) // 2)
    kept = (
        probability * _fade(len(probability), border)[:, None] * _fade(probability.shape[1], border)
    )
    kept[rows[beaten], columns[beaten]] = 0
    return kept


def _across_ridge(probability: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Angles from the x axis. This is the benchmark's estimate, not the Hessian's eigenvector."""
    triangle = np.bartlett(2 * BLUR_RADIUS + 3)[1:-1] / (BLUR_RADIUS + 1)
    blurred = cv2.sepFilter2D(probability, -1, triangle, triangle, borderType=cv2.BORDER_REFLECT)
    dy, dx = np.gradient(blurred)
    dyy, dxy = (second[rows, columns] for second in np.gradient(dy))
    dxx = np.gradient(dx, axis=1)[rows, columns]
    return np.arctan2(dyy * np.sign(-dxy), dxx + 1e-5)


def _fade(length: int, border: int) -> np.ndarray:
    to_edge = np.minimum(np.arange(length), np.arange(length)[::-1])
    return np.minimum(to_edge / border, 1)
