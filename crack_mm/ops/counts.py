"""Counting matches between a map and a target, at all thresholds in one pass.

A map is first turned into *levels*: the number of thresholds that each pixel exceeds. A pixel is
then predicted at threshold number `k` if its level is above `k`.

*Counts* are (T, 4) integers: matched predicted, predicted, matched labelled and labelled pixels.
"""

import cv2
import numpy as np

from crack_mm.ops import CRACK, IGNORE


def to_levels(scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Levels of a (H, W) map: floats from 0 to 1, or unsigned integers over their whole range."""
    dtype = np.uint8 if len(thresholds) < 256 else np.uint16
    if scores.dtype.kind == "u":
        top = np.iinfo(scores.dtype).max
        table = np.searchsorted(thresholds, np.arange(top + 1) / top).astype(dtype)
        return cv2.LUT(scores, table) if top == 255 else table[scores]
    # In the map's own precision, or float32's 0.2 would exceed the threshold 0.2.
    grid = thresholds.astype(scores.dtype)
    levels = np.zeros(scores.shape, dtype)
    above = scores > grid[0]
    levels[above] = np.searchsorted(grid, scores[above])
    return levels


def dilate(values: np.ndarray, radius: float) -> np.ndarray:
    """The maximum over a Euclidean disk. OpenCV's ellipse is wider, and inflates scores."""
    if radius < 1:
        return values
    offsets = np.arange(-int(radius), int(radius) + 1)
    disk = offsets[:, None] ** 2 + offsets**2 <= radius**2
    if values.dtype == bool:
        return cv2.dilate(values.view(np.uint8), disk.view(np.uint8)).view(bool)
    return cv2.dilate(values, disk.view(np.uint8))


def count_within(levels: np.ndarray, target: np.ndarray, steps: int, radius: float) -> np.ndarray:
    """Counts at `steps` thresholds, where a pixel is matched by any partner within `radius`."""
    label = target == CRACK
    levels = without_ignored(levels, target)
    predicted = levels > 0
    on_label = dilate(levels, radius)[label]
    columns = [levels[predicted & dilate(label, radius)], levels[predicted], on_label]
    above = [np.bincount(c, minlength=steps + 1)[:0:-1].cumsum()[::-1] for c in columns]
    return np.stack([*above, np.full(steps, on_label.size)], axis=1)


def without_ignored(values: np.ndarray, target: np.ndarray) -> np.ndarray:
    return values * (target != IGNORE) if target.max() == IGNORE else values
