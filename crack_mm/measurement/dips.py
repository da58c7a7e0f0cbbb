"""A crack's width from the dip that it makes in a profile of grey levels across it.

Blur spreads a hairline's darkness and keeps its sum, so the sum gives the width of a nearly black
crack. A crack that is wider than the blur shows its own depth, and its edges give the width.

Each of P profiles has `SAMPLES` values, with the centre line in their middle.
"""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

SAMPLES = 61
OFFSETS = np.arange(SAMPLES) - SAMPLES // 2
FINEST_STEP = 0.5  # Pixels between samples.

# Fitted to gauged and to generated cracks; docs/results.md has the method.
DARKNESS = 0.89  # The share of the light that a hairline takes away.
FLOOR = 0.19  # In pixels. The faintest dips come from cracks that are wider than their sum.
FOOT = 0.05  # A dip ends where it has this share of its depth.
TEXTURE = 0.5  # Pixels of the surface's own noise that a sum takes in.
# In pixels beyond the half depth, for a dip of no depth and for a black one.
FLANK = (0.4, 1.8)  # Where the surface starts.
SKIRT = (2, 6)  # Where the sum ends at the latest.
FLANK_LENGTHS = (1.6, 4)  # In pixels: for the surface's brightness, and for its noise.
# Ranges over which the edges take over from the sum.
BLUR = (2.5, 5)  # The width at half depth, in pixels.
SQUARE = (1.2, 1.9)  # That width over the edges' own. Blur alone gives about 1.4.
DEEP = (0.28, 0.36)
WIDEST_BLUR = 3.5  # A hairline's width at half depth, in a photo that is in focus.
LEAST_NOISE = 0.012
SIGNAL = 3  # A clear dip is this many times as deep as the noise.


@dataclass(frozen=True)
class Dips:
    """(P,) each. Widths are in pixels.

    Attributes:
        widest: What the width would be if the crack were pale, and no darker than its dip.
        extent: The width at half of the depth.
        offset: From the profile's middle to the dip's.
        depth: As a share of the surface's brightness.
        signal: The depth over the surface's texture, or 0 for a dip that has no end.
    """

    width: np.ndarray
    widest: np.ndarray
    extent: np.ndarray
    offset: np.ndarray
    depth: np.ndarray
    signal: np.ndarray

    @property
    def is_clear(self) -> np.ndarray:
        return self.signal >= SIGNAL

    @classmethod
    def empty(cls, count: int) -> "Dips":
        return cls(*np.zeros((len(fields(cls)), count)))

    def __getitem__(self, index: Any) -> "Dips":
        return Dips(*(getattr(self, part.name)[index] for part in fields(self)))

    def __setitem__(self, index: Any, other: "Dips") -> None:
        for part in fields(self):
            getattr(self, part.name)[index] = getattr(other, part.name)


def measure_dips(profiles: np.ndarray, step: np.ndarray, search: np.ndarray) -> Dips:
    """`step` is the pixels between samples, and `search` how far off the crack may be."""
    darkness = _darkness(profiles)
    near = abs(OFFSETS) <= (search / step)[:, None]
    bottom = np.where(near, darkness, -np.inf).argmax(axis=1)
    depth = _at(darkness, bottom)
    left, right = _crossings(darkness, bottom, depth / 2)
    background, noise = _surface(profiles, left, right, step, depth)

    darkness = 1 - profiles / background
    depth = _at(darkness, bottom).clip(min=1e-3)
    left, right = _crossings(darkness, bottom, depth / 2)
    total = _sum(darkness, bottom, depth, left, right, step) - TEXTURE * noise
    by_sum = np.hypot(total.clip(min=0) / DARKNESS, FLOOR)
    extent, edge = _edges(darkness, bottom, left, right)
    by_edges = extent * step
    trust = _trust_in_edges(by_edges, extent / edge, depth)
    width = by_sum + trust * (by_edges - by_sum)

    unblurred = np.sqrt((by_edges**2 - WIDEST_BLUR**2).clip(min=0))
    widest = np.max([width, unblurred, by_edges * _ramp(trust, (0, 0.4))], axis=0)
    offset = ((left + right) / 2 + OFFSETS[0]) * step
    ends_inside = (left >= 5) & (right < SAMPLES - 5)
    signal = ends_inside * depth / noise.clip(min=LEAST_NOISE)
    return Dips(width, widest, by_edges, offset, depth, signal)


def _trust_in_edges(width: np.ndarray, squareness: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """From 0 to 1. A wide dip has edges even if they are soft, and a very wide one if pale."""
    has_edges = np.maximum(_ramp(width, BLUR) * _ramp(squareness, SQUARE), _ramp(width, (7, 10)))
    is_dark = np.maximum(_ramp(depth, DEEP), _ramp(width, (10, 14)) * _ramp(depth, (0.1, 0.15)))
    return has_edges * is_dark


def _darkness(profiles: np.ndarray) -> np.ndarray:
    """A first guess, against the darker flank: a wide crack may fill half of the profile."""
    outer, median = SAMPLES // 5, np.median(profiles, axis=1, keepdims=True)
    flanks = np.median(profiles[:, :outer], axis=1), np.median(profiles[:, -outer:], axis=1)
    return 1 - profiles / np.maximum(median, np.minimum(*flanks)[:, None]).clip(min=1)


def _surface(
    profiles: np.ndarray, left: np.ndarray, right: np.ndarray, step: np.ndarray, depth: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The brightness without the crack, from one flank to the other, and its relative noise."""
    index = np.arange(SAMPLES)
    clear = np.maximum(np.interp(depth, (0, 1), FLANK) / step, 0.15 * (right - left))[:, None]
    least = np.maximum(0.25 * (right - left), 1.5)
    near, far = (np.maximum(pixels / step, least)[:, None] for pixels in FLANK_LENGTHS)
    levels, deviations = [], []
    for beyond in (left[:, None] - index, index - right[:, None]):
        into_flank = beyond - np.minimum(clear, beyond.max(axis=1, keepdims=True))
        level = median_where(profiles, (into_flank >= 0) & (into_flank <= near)).clip(min=1)
        deviation = abs(profiles / level[:, None] - 1)
        deviations.append(median_where(deviation, (into_flank >= 0) & (into_flank <= far)))
        levels.append(level)
    across = ((index - left[:, None]) / (right - left).clip(min=1)[:, None]).clip(0, 1)
    background = levels[0][:, None] + across * (levels[1] - levels[0])[:, None]
    return background, 1.48 * np.mean(deviations, axis=0)


def _sum(
    darkness: np.ndarray,
    bottom: np.ndarray,
    depth: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    step: np.ndarray,
) -> np.ndarray:
    """Of the dip from foot to foot, but not far into a stain beside it."""
    first, last = _crossings(darkness, bottom, FOOT * depth)
    skirt = np.maximum(np.interp(depth, (0, 1), SKIRT) / step, 0.15 * (right - left))
    first, last = np.maximum(first, left - skirt) - 0.5, np.minimum(last, right + skirt) + 0.5
    index = np.arange(SAMPLES)
    inside = (np.minimum(index - first[:, None], last[:, None] - index) + 0.5).clip(0, 1)
    return (darkness * inside).sum(axis=1).clip(min=0) * step


def _edges(
    darkness: np.ndarray, bottom: np.ndarray, left: np.ndarray, right: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """In samples: the width at half of the floor's depth, and how far an edge takes to fall."""
    index = np.arange(SAMPLES)
    middle, half = ((left + right) / 2)[:, None], ((right - left) / 2)[:, None]
    floor = median_where(darkness, abs(index - middle) <= np.maximum(0.4 * half, 0.5))
    floor = np.minimum(floor.clip(min=1e-3), _at(darkness, bottom).clip(min=1e-3))
    left, right = _crossings(darkness, bottom, floor / 2)
    slopes = np.diff(darkness, axis=1)
    falls = [_at(slopes, edge.astype(int).clip(0, SAMPLES - 2)) for edge in (left, right)]
    return right - left, floor / ((falls[0] - falls[1]) / 2).clip(min=1e-6)


def _crossings(
    darkness: np.ndarray, bottom: np.ndarray, level: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The places either side of `bottom`, between samples, at which a dip is back to `level`."""
    index = np.arange(SAMPLES)
    outside = darkness < level[:, None]
    before = np.where(outside & (index < bottom[:, None]), index, 0).max(axis=1)
    after = np.where(outside & (index > bottom[:, None]), index, SAMPLES - 1).min(axis=1)

    def between(outer: np.ndarray, inwards: int) -> np.ndarray:
        low, high = _at(darkness, outer), _at(darkness, outer + inwards)
        return outer + inwards * ((level - low) / (high - low).clip(min=1e-6)).clip(0, 1)

    return between(before, 1), between(after, -1)


def _at(values: np.ndarray, index: np.ndarray) -> np.ndarray:
    return values[np.arange(len(values)), index]


def median_where(values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    ordered, count = np.sort(np.where(chosen, values, np.inf), axis=1), chosen.sum(axis=1)
    return (_at(ordered, (count - 1) // 2) + _at(ordered, count // 2)) / 2


def _ramp(values: np.ndarray, limits: tuple[float, float]) -> np.ndarray:
    return np.interp(values, limits, (0, 1))
