"""The places along centre lines at which a width is taken. Points are complex: x + iy."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from crack_mm.measurement.centrelines import Centreline

TANGENT_REACH = 5  # Pixels either way that give a station its direction, at least.
ALONG = np.array([-3, -1, 1, 3])  # Where a station's profiles lie, in pixels along the crack.


@dataclass(frozen=True)
class Stations:
    """(S,) each, in order along each line in turn.

    Attributes:
        course: (S, 4) points around each one on its line, whose profiles are averaged.
        width: The mask's, in pixels.
        line: An index into the lines.
        length: The pixels of line that the station stands for.
    """

    point: np.ndarray
    course: np.ndarray
    tangent: np.ndarray
    width: np.ndarray
    line: np.ndarray
    length: np.ndarray

    def __getitem__(self, index: Any) -> "Stations":
        return Stations(*(getattr(self, part.name)[index] for part in fields(self)))

    def around(self, reach: int) -> tuple[np.ndarray, np.ndarray]:
        """(S, 2 * reach + 1) neighbours of each station, and which of them are on its line."""
        wanted = np.arange(len(self.line))[:, None] + np.arange(-reach, reach + 1)
        index = wanted.clip(0, len(self.line) - 1)
        return index, (index == wanted) & (self.line[index] == self.line[:, None])


def place_stations(lines: Sequence[Centreline], spacing: int, per_width: float = 0) -> Stations:
    """They are `spacing` pixels apart, or `per_width` times a line's width if that is more."""
    path = np.concatenate([line.path for line in lines])
    widths = np.concatenate([line.widths for line in lines])
    counts = np.array([len(line.path) for line in lines])
    starts = counts.cumsum() - counts
    strides = np.maximum(spacing, per_width * np.add.reduceat(widths, starts) / counts)
    numbers = np.ceil(counts / strides).astype(int)

    line = np.repeat(np.arange(len(lines)), numbers)
    order = np.arange(len(line)) - (numbers.cumsum() - numbers)[line]
    first, last = starts[line], (starts + counts - 1)[line]
    at = first + ((order + 0.5) * (counts / numbers)[line]).astype(int)
    reach = np.maximum(TANGENT_REACH, widths[at] / 2).astype(int)
    run = path[np.minimum(at + reach, last)] - path[np.maximum(at - reach, first)]
    course = path[(at[:, None] + ALONG).clip(first[:, None], last[:, None])]
    length = (np.array([own.length for own in lines]) / numbers)[line]
    return Stations(path[at], course, np.exp(1j * np.angle(run)), widths[at], line, length)
