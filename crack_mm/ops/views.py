"""Showing an image at another size and under a symmetry, and bringing its map back."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from crack_mm.ops import Shape

Scale = float | Sequence[float]  # One factor, or one for the long side and one for the short side.


class View(NamedTuple):
    """Factors on the rows and the columns, and then an element of D4 as `apply_symmetry` has it."""

    zoom: tuple[float, float] = (1, 1)
    symmetry: int = 0


def zooms_for(shape: Shape, table: Sequence[tuple[float, Sequence[float]]]) -> Sequence[float]:
    """The scales in the first row of (most megapixels, scales) that fits, or else in the last."""
    fitting = [row for row in table if shape[0] * shape[1] <= row[0] * 1e6] or table[-1:]
    return fitting[0][1] if fitting else [1]


def turned_views(image: np.ndarray, zooms: Sequence[float]) -> list[View]:
    """Each zoom under another quarter turn, which evens out a network's liking for a direction.

    The turns count from the image's brightest corner, so that a photo gets the same views, and the
    same cracks, whichever way up it was saved.
    """
    rows, columns = ((length + 1) // 2 for length in image.shape[:2])
    top, bottom = image[:rows], image[-rows:]
    clockwise = top[:, :columns], top[:, -columns:], bottom[:, -columns:], bottom[:, :columns]
    first = int(np.argmax([sum(cv2.mean(corner)) for corner in clockwise]))
    return [View((zoom, zoom), (first + turns) % 4) for turns, zoom in enumerate(zooms)]


def list_views(
    shape: Shape, zooms: Sequence[float], scales: Sequence[Scale], symmetries: Sequence[int]
) -> list[View]:
    """Every combination; sorted, so that rounding in a sum is always the same."""
    views = []
    for zoom, scale, symmetry in product(zooms, scales, symmetries):
        long, short = scale if isinstance(scale, Sequence) else (scale, scale)
        down, across = (long, short) if shape[0] > shape[1] else (short, long)
        views.append(View((zoom * down, zoom * across), symmetry))
    return sorted(views)


def describe_views(scales: Sequence[Scale], symmetries: Sequence[int]) -> str:
    """Such as `x0.5, x1; symmetries 0, 4`."""
    factors = sorted(np.atleast_1d(scale).tolist() for scale in scales)
    text = ", ".join("x" + "/".join(f"{factor:.3g}" for factor in pair) for pair in factors)
    turns = ", ".join(map(str, sorted(symmetries)))
    return text if turns == "0" else f"{text}; symmetries {turns}"


def show(image: np.ndarray, view: View) -> np.ndarray:
    rows, columns = (
        max(1, round(n * zoom)) for n, zoom in zip(image.shape, view.zoom, strict=False)
    )
    resized = resize_smoothly(image, (rows, columns))
    mirrored = resized[:, ::-1] if view.symmetry >= 4 else resized
    return np.rot90(mirrored, view.symmetry % 4)


def merge_views(maps: list[np.ndarray], views: list[View], shape: Shape) -> np.ndarray:
    """The mean of the views' probabilities, each brought back to the image's `shape`."""
    if views == [View()]:
        return maps[0]
    total = np.zeros(shape, np.float32)
    for probability, view in zip(maps, views, strict=True):
        turned = np.rot90(probability, -(view.symmetry % 4))
        total += resize_smoothly(turned[:, ::-1] if view.symmetry >= 4 else turned, shape)
    total /= len(views)
    return total.clip(max=1, out=total)


def resize_smoothly(image: np.ndarray, shape: Shape) -> np.ndarray:
    """Bilinear. To shrink it takes Pillow's wider filter, which skips no pixel."""
    if image.shape[:2] == shape:
        return image
    if shape[0] >= image.shape[0] and shape[1] >= image.shape[1]:
        return cv2.resize(image.astype(np.float32), shape[::-1], interpolation=cv2.INTER_LINEAR)
    if image.ndim == 3 and image.dtype != np.uint8:  # Pillow has no colour in floats.
        return np.dstack([resize_smoothly(channel, shape) for channel in np.moveaxis(image, 2, 0)])
    return np.asarray(Image.fromarray(image).resize(shape[::-1], Image.Resampling.BILINEAR))
