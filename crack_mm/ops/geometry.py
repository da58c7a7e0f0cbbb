"""Symmetries and resampling that keep thin cracks."""

import cv2
import numpy as np

from crack_mm.ops import CRACK, IGNORE
from crack_mm.ops.bitmask import ReadRows, row_bands
from crack_mm.ops.thinning import thin

SYMMETRIES = 8


def apply_symmetry(array: np.ndarray, index: int) -> np.ndarray:
    """Element `index` of D4 on the first two axes: 0 to 3 turn, 4 to 7 mirror and turn."""
    mirrored = array[:, ::-1] if index >= 4 else array
    return np.ascontiguousarray(np.rot90(mirrored, index % 4))


def grown(mask: np.ndarray, side: int) -> np.ndarray:
    """A boolean mask with a square of `side` around each of its pixels."""
    return cv2.dilate(mask.view(np.uint8), np.ones((side, side), np.uint8)).view(bool)


def resize_photo(photo: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Averages when it shrinks, so that a thin crack fades instead of breaking up."""
    shrinks = shape[0] * shape[1] < photo.shape[0] * photo.shape[1]
    return cv2.resize(
        photo, shape[::-1], interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    )


def resize_any(mask: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """A boolean mask at another size, in which no set pixel is lost."""
    resized = resize_nearest(mask, shape)
    _carry_over(mask, resized)
    return resized


def resize_mask(mask: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """A boolean mask at another size, with every connected line still connected.

    Nearest-neighbour shrinking skips the pixels of a 1 px line, and taking any covered pixel
    fattens wide ones. So a mask shrinks by area, and its centre line is then carried over.
    """
    if shape[0] >= mask.shape[0] and shape[1] >= mask.shape[1]:
        return resize_nearest(mask, shape)
    resized = resize_photo(mask.astype(np.float32), shape) >= 0.5
    _carry_over(thin(mask), resized)
    return resized


def _carry_over(source: np.ndarray, resized: np.ndarray) -> None:
    pixels = zip(
        np.divmod(np.flatnonzero(source), source.shape[1]), source.shape, resized.shape, strict=True
    )
    resized[tuple(_rescale(indices, old, new) for indices, old, new in pixels)] = True


def resize_target(target: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    resized = resize_mask(target == CRACK, shape).astype(np.uint8)
    resized[resize_nearest(target == IGNORE, shape) & (resized == 0)] = IGNORE
    return resized


def resize_nearest(mask: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    rows, columns = (
        _rescale(np.arange(new), new, old) for new, old in zip(shape, mask.shape, strict=True)
    )
    return mask[rows][:, columns]


def _rescale(indices: np.ndarray, old: int, new: int) -> np.ndarray:
    """The pixels, on an axis of length `new`, that hold the centres of these pixels."""
    return (2 * indices + 1) * new // (2 * old)


def shrink_in_strips(read_rows: ReadRows, shape: tuple[int, int], side: int) -> np.ndarray:
    """A photo of any size, at most `side` long."""
    zoom = min(1, side / max(shape))
    width, strips = max(1, round(zoom * shape[1])), []
    for rows in row_bands(shape):
        height = max(1, round(zoom * rows.stop) - round(zoom * rows.start))
        strips.append(resize_photo(read_rows(rows), (height, width)))
    return np.concatenate(strips)
