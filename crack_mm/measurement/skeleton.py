"""The centre-line pixels of a mask, with the crack that each belongs to and its width there.

The mask is worked on in strips, and only what lies on centre lines is kept.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import cv2
import numpy as np

from crack_mm.measurement.pinholes import without_pinholes
from crack_mm.ops.bitmask import BitMask, row_bands
from crack_mm.ops.groups import Groups
from crack_mm.ops.thinning import thin
from crack_mm.progress import map_ahead

HALOS = (96, 384, 1536)  # Rows of context around a strip. A wide crack needs more.
# Two pairs of directions at right angles, as (row, column) steps.
_DIRECTIONS = np.array([(0, 1), (1, 0), (1, 1), (1, -1)])
_ROW = 1 << 32  # Longer than any row, so that `row * _ROW + column` sorts in reading order.
_ALONG = 6  # A chord this many times the shortest runs along the crack, and need not be finished.


@dataclass(frozen=True)
class Skeleton:
    """K pixels in reading order, and the P connected pieces of the mask.

    Attributes:
        width: (K,) in pixels.
        piece: (K,) indices into `area` and `box`.
        box: (P, 4) left, top, right and bottom; the last two lie just outside the piece.
        owners: For each of the mask's `row_bands`, the piece of each set pixel in reading order.
    """

    rows: np.ndarray
    columns: np.ndarray
    width: np.ndarray
    piece: np.ndarray
    area: np.ndarray
    box: np.ndarray
    owners: list[np.ndarray]

    @cached_property
    def _places(self) -> np.ndarray:
        return self.rows * _ROW + self.columns

    def points(self, indices: Any) -> Any:
        """As complex numbers: x + iy."""
        return self.columns[indices] + 1j * self.rows[indices]

    def around(self, x: int, y: int, radius: float) -> np.ndarray:
        """The indices of the pixels in a square around a place."""
        reach = int(radius)
        middles = np.arange(y - reach, y + reach + 1) * _ROW + x
        starts = self._places.searchsorted(middles - reach)
        counts = self._places.searchsorted(middles + reach + 1) - starts
        return np.arange(counts.sum()) + np.repeat(starts - counts.cumsum() + counts, counts)

    def neighbours(self) -> np.ndarray:
        """(K,) how many of the eight pixels around each one are on a centre line."""
        middles = self._places + np.array([[-_ROW], [0], [_ROW]])
        counts = self._places.searchsorted(middles + 2) - self._places.searchsorted(middles - 1)
        return counts.sum(axis=0) - 1


class _Strip(NamedTuple):
    """What is kept of one strip. Its pieces are numbered from 1 to under `len(area)`."""

    points: tuple[np.ndarray, ...]  # Rows, columns and widths.
    piece: np.ndarray
    owner: np.ndarray
    area: np.ndarray
    box: np.ndarray
    edges: np.ndarray  # The pieces along its first and its last row.


def _window(mask: BitMask, band: slice) -> tuple[int, np.ndarray]:
    """The first row, and the pixels, of a strip with enough context for its widest crack."""
    for halo in HALOS:
        top = max(0, band.start - halo)
        window = mask[top : band.stop + halo].view(np.uint8)
        if len(window) == mask.shape[0]:
            break
        coarse = cv2.medianBlur(np.ascontiguousarray(window[::8, ::8]), 3)
        if 8 * cv2.distanceTransform(coarse, cv2.DIST_C, 3).max() < halo / 2:
            break
    return top, window


def _thin_strip(mask: BitMask, band: slice) -> _Strip:
    top, window = _window(mask, band)
    own = slice(band.start - top, band.stop - top)
    filled = without_pinholes(window)
    count, labels = cv2.connectedComponents(filled[own])
    rows, columns = _set_pixels(thin(filled.view(bool))[own])
    widths = _widths(_chords(filled, rows + own.start, columns))
    owner, area, box = _extents(window[own], labels, count, band.start)
    points = rows + band.start, columns, widths
    return _Strip(points, labels[rows, columns], owner, area, box, labels[[0, -1]])


def find_skeleton(mask: BitMask) -> Skeleton:
    points, areas, boxes, owners, joins = [], [], [], [], []
    pieces, last_row = 0, None
    bands = list(row_bands(mask.shape))
    each: Any = map_ahead if len(bands) > 1 else map
    for strip in each(partial(_thin_strip, mask), bands):
        points.append((*strip.points, strip.piece + pieces))
        owners.append(strip.owner + pieces)
        areas.append(strip.area)
        boxes.append(strip.box)
        first, last = np.where(strip.edges, strip.edges + pieces, -1)
        if last_row is not None:
            joins.append(_touching(last_row, first))
        pieces, last_row = pieces + len(strip.area), last
    rows, columns, width, part = map(np.concatenate, zip(*points, strict=True))
    whole = _join(pieces, joins)
    area = np.bincount(whole, np.concatenate(areas))
    box = _bounds(whole, np.concatenate(boxes), len(area))
    owners = [whole[owner] for owner in owners]
    return Skeleton(rows, columns, width, whole[part], area, box, owners)


def _set_pixels(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.divmod(np.flatnonzero(mask), mask.shape[1])


def _extents(mask: np.ndarray, labels: np.ndarray, count: int, top: int) -> tuple[np.ndarray, ...]:
    """From the set pixels alone, which is several times faster than OpenCV's statistics."""
    rows, columns = _set_pixels(mask.view(bool))
    owner = labels[rows, columns]
    pixels = np.stack([columns, rows + top, columns + 1, rows + top + 1], axis=1)
    return owner, np.bincount(owner, minlength=count), _bounds(owner, pixels, count)


def _bounds(owner: np.ndarray, boxes: np.ndarray, count: int) -> np.ndarray:
    limits = np.iinfo(boxes.dtype)
    sides = np.repeat([[limits.max], [limits.max], [limits.min], [limits.min]], count, axis=1)
    for side, extreme in enumerate([np.minimum, np.minimum, np.maximum, np.maximum]):
        extreme.at(sides[side], owner, boxes[:, side])
    return sides.T


def _touching(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """(2, J) pairs of pieces that meet across the border of two strips."""
    pairs = np.hstack([[above, below], [above[1:], below[:-1]], [above[:-1], below[1:]]])
    return pairs[:, (pairs >= 0).all(axis=0)]


def _join(count: int, joins: list[np.ndarray]) -> np.ndarray:
    groups = Groups(count)
    for pairs in joins:
        for above, below in np.unique(pairs, axis=1).T.tolist():
            groups.join(above, below)
    return groups.numbers()


def _chords(mask: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """(K, 4) counts of set pixels on the line through each point, in each of `_DIRECTIONS`."""
    padded = cv2.copyMakeBorder(mask, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0)
    pixels, stride = padded.ravel().view(bool), padded.shape[1]
    steps = np.r_[_DIRECTIONS, -_DIRECTIONS] @ (stride, 1)
    start = (rows + 1) * stride + columns + 1
    reach = np.zeros((len(rows), 8))
    rays, done, block = np.arange(reach.size), 0, 4
    while rays.size:
        ahead = start[rays >> 3] + steps[rays & 7] * np.arange(done + 1, done + block + 1)[:, None]
        inside = np.logical_and.accumulate(pixels.take(ahead, mode="clip"))
        reach.ravel()[rays] = np.where(inside[-1], np.inf, done + inside.sum(axis=0))
        done, block = done + block, min(2 * block, 16)
        shortest = (reach[:, :4] + reach[:, 4:]).min(axis=1) + 1
        rays = rays[inside[-1]]
        rays = rays[done < _ALONG * shortest[rays >> 3]]
    return reach[:, :4] + reach[:, 4:] + 1


def _widths(chords: np.ndarray) -> np.ndarray:
    """A band's chords `a` and `b` at right angles give its width: `1/w^2 = 1/a^2 + 1/b^2`.

    Bends and bulges are no bands. So the result is kept near the shortest of the four chords,
    which is within 22.5 degrees of the normal and half a diagonal step of its true length.
    """
    across, down = 1 / chords[:, :2].T.clip(max=1e6)  # The normal's parts, in proportion.
    shortest = (chords * np.hypot(*_DIRECTIONS.T)).min(axis=1)
    return (1 / np.hypot(across, down)).clip(0.92 * shortest - 0.7, shortest + 0.7)
