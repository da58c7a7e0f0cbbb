"""Covering a large image with overlapping tiles, and blending them without seams."""

from collections.abc import Iterator

import numpy as np

from crack_mm.ops import Shape
from crack_mm.ops.bitmask import ReadRows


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


def cut_tiles(
    read_rows: ReadRows, shape: Shape, largest: Shape, overlap: Shape
) -> Iterator[np.ndarray]:
    """An image's tiles, row by row. It reads one row of tiles at a time."""
    down, across = map(axis_tiles, shape, largest, overlap)
    for rows, _ in down:
        band = read_rows(rows)
        yield from (band[:, columns] for columns, _ in across)


def blend_bands(
    maps: Iterator[np.ndarray], shape: Shape, largest: Shape, overlap: Shape
) -> Iterator[np.ndarray]:
    """Takes the (h, w) map of each of `cut_tiles`, and gives strips as soon as they are final."""
    down, across = map(axis_tiles, shape, largest, overlap)
    if len(down) == len(across) == 1:
        yield next(maps)
        return
    unfinished = np.zeros((0, shape[1]), np.float32)
    next_tops = [*(rows.start for rows, _ in down[1:]), shape[0]]
    for (rows, row_weights), next_top in zip(down, next_tops, strict=True):
        band = np.zeros((len(row_weights), shape[1]), np.float32)
        for columns, column_weights in across:
            band[:, columns] += next(maps) * column_weights
        band *= row_weights[:, None]
        band[: len(unfinished)] += unfinished
        finished, unfinished = np.split(band, [next_top - rows.start])
        yield finished.clip(max=1, out=finished)
