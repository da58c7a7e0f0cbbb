"""Showing an image at another size and under a symmetry, and bringing its map back."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

Shape = tuple[int, int]
Scale = float | Sequence[float]  # One factor, or one for the long side and one for the short side.


class View(NamedTuple):
    """Factors on the rows and the columns, and then an element of D4 as `apply_symmetry` has it."""

    zoom: tuple[float, float] = (1, 1)
    symmetry: int = 0


def list_views(shape: Shape, scales: Sequence[Scale], symmetries: Sequence[int]) -> list[View]:
    """Every scale under every symmetry; sorted, so that rounding in a sum is always the same."""
    views = []
    for scale in scales:
        long, short = scale if isinstance(scale, Sequence) else (scale, scale)
        zoom = (long, short) if shape[0] > shape[1] else (short, long)
        views += [View(zoom, symmetry) for symmetry in symmetries]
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


def bring_back(probability: np.ndarray, view: View, shape: Shape) -> np.ndarray:
    turned = np.rot90(probability, -(view.symmetry % 4))
    return resize_smoothly(turned[:, ::-1] if view.symmetry >= 4 else turned, shape)


def resize_smoothly(image: np.ndarray, shape: Shape) -> np.ndarray:
    """Bilinear, in float32. To shrink it takes Pillow's wider filter, which skips no pixel."""
    if image.shape[:2] == shape:
        return image
    image = np.ascontiguousarray(image, np.float32)
    if shape[0] >= image.shape[0] and shape[1] >= image.shape[1]:
        return cv2.resize(image, shape[::-1], interpolation=cv2.INTER_LINEAR)
    channels = (Image.fromarray(channel) for channel in cv2.split(image))
    return cv2.merge(
        [np.asarray(c.resize(shape[::-1], Image.Resampling.BILINEAR)) for c in channels]
    )
