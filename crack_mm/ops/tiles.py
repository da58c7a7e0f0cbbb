"""Covering a large image with overlapping tiles, and blending them without seams."""

from collections.abc import Iterator

import numpy as np

Window = tuple[slice, slice]


def axis_tiles(length: int, largest: int, overlap: int) -> list[tuple[slice, np.ndarray]]:
    """The fewest equal, evenly spread spans that cover an axis, each with its blending weights.

    The weights fade over the overlaps, and add up to 1 at every pixel.
    """
    count = max(1, -((overlap - length) // (largest - overlap)))
    size = min(length, -(-(length + (count - 1) * overlap) // count))
    starts = np.linspace(0, length - size, count).round().astype(int).tolist()
    spans = [slice(start, start + size) for start in starts]
    steps = np.arange(1, size + 1, dtype=np.float32)
    ramp = np.minimum(np.minimum(steps, steps[::-1]), overlap + 1)
    total = np.zeros(length, np.float32)
    for span in spans:
        total[span] += ramp
    return [(span, ramp / total[span]) for span in spans]


def tiles(
    shape: tuple[int, int], largest: tuple[int, int], overlap: tuple[int, int]
) -> Iterator[tuple[Window, np.ndarray]]:
    """Each tile's window and its (h, w) weights, row by row."""
    down, across = (axis_tiles(*axis) for axis in zip(shape, largest, overlap, strict=True))
    for rows, row_weights in down:
        for columns, column_weights in across:
            yield (rows, columns), np.outer(row_weights, column_weights)
