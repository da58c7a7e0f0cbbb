"""Painting cracks onto a photo, with their exact mask."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from crack_mm.errors import InputError
from crack_mm.ops import Shape
from crack_mm.synthetic.noise import above, blur, field, shifted, warp, wave
from crack_mm.synthetic.strokes import Stroke, cover_of, crossing, wander

THINNEST = 1.3  # Any thinner and the mask would break up.


@dataclass(frozen=True)
class CrackStyle:
    """The kinds of crack to paint.

    Attributes:
        width: The range of a crack's usual width, in pixels. Thin ones are the most common.
        contrast: The range of the share of light that a crack takes away. On a rough surface
            the faintest are left out, since nobody could see them.
        bright: The share of cracks that are brighter than the surface, as dust or lime makes them.
        networks: The share that branch again and again, and close into cells.
    """

    width: tuple[float, float] = (1.5, 40)
    contrast: tuple[float, float] = (0.08, 0.95)
    bright: float = 0.04
    networks: float = 0.15

    def __post_init__(self) -> None:
        if not (
            0 < self.width[0] <= self.width[1] and 0 < self.contrast[0] <= self.contrast[1] <= 1
        ):
            raise InputError(
                f"Cracks of width {self.width} and contrast {self.contrast} cannot be painted. "
                "Give each as (least, most), above 0, and a contrast of at most 1."
            )


def paint_crack(rng: Generator, photo: np.ndarray, style: CrackStyle) -> np.ndarray:
    """Paints one crack, with its branches, on a (H, W, 3) float32 photo, and returns its mask."""
    shape = photo.shape[0], photo.shape[1]
    thinnest, widest = style.width
    width = thinnest * (widest / thinnest) ** (rng.random() ** 2.4)
    strokes = list(_strokes(rng, shape, width, thinnest, rng.random() < style.networks))
    cover = _ragged(rng, cover_of(strokes, shape), width)
    depth = _depth(rng, photo, width, style.contrast)
    shade = blur(cover, rng.uniform(0.3, 0.7) + min(width, 15) * rng.uniform(0, 0.35) ** 2)
    shade *= _unevenness(rng, strokes, shape, width)
    if rng.random() < style.bright:
        photo += (255 - photo) * (0.8 * depth * shade).clip(0, 1)[..., None]
    else:
        light = _surroundings(rng, cover, width, depth) * (1 - depth * shade).clip(0.03)
        photo *= light[..., None]
    return cover >= 0.5


def _strokes(
    rng: Generator, shape: Shape, width: float, thinnest: float, network: bool
) -> Iterator[Stroke]:
    """A trunk and its branches. Those of a network are long enough to meet each other."""
    size = max(shape)
    course = rng.uniform(1.2, 3.5) + width / 3, rng.uniform(0.1, 0.45), rng.uniform(0.12, 0.55)
    length = size * (2.8 if rng.random() < 0.75 + width / 40 else rng.uniform(0.6, 1.6))
    grown = [_tapered(rng, crossing(rng, shape, length, *course), width, both_ends=True)]
    for _ in range(rng.integers(4, 9) if network and width < 12 else rng.poisson(0.7)):
        path, widths = grown[rng.integers(len(grown)) if network else 0]
        at = int(rng.uniform(0.25, 0.75) * len(path))
        run = path[min(at + 3, len(path) - 1)] - path[max(at - 3, 0)]
        heading = np.arctan2(run[1], run[0]) + rng.choice([-1, 1]) * rng.uniform(0.4, 2.7)
        branch = path[at] + wander(rng, heading, size * rng.uniform(0.3, 1.5), *course)
        narrower = max(thinnest, widths[at] * rng.uniform(0.35, 1))
        grown.append(_tapered(rng, branch, narrower, both_ends=False))
    for path, widths in grown:
        yield path, widths.clip(min=max(THINNEST, 0.8 * thinnest))


def _tapered(rng: Generator, path: np.ndarray, width: float, both_ends: bool) -> Stroke:
    count = len(path)
    swell = rng.uniform(0.1, 0.35) * wave(rng, count, 12)
    swell += rng.uniform(0.05, 0.3) * wave(rng, count, 1.5)
    to_end = np.linspace(1, 0, count)
    to_end = np.minimum(to_end, to_end[::-1]) if both_ends else to_end
    return path, width * np.exp(swell) * (0.2 + to_end / rng.uniform(0.1, 0.4)).clip(max=1)


def _ragged(rng: Generator, cover: np.ndarray, width: float) -> np.ndarray:
    """Chips the edges of a wide crack."""
    if width < 4:
        return cover
    shape, size = (cover.shape[0], cover.shape[1]), rng.uniform(3, 5) + width / 4
    return warp(rng, shape, size, rng.uniform(0.05, 0.22))(cover)


def _depth(rng: Generator, photo: np.ndarray, width: float, contrast: tuple[float, float]) -> float:
    grey = photo[..., 1]
    grain = (blur(grey, 0.4 + width / 4) - blur(grey, 3 + width / 2)).std() / (grey.mean() + 1)
    # A wide crack is deep, and so it is never faint.
    least = min(max(contrast[0], (2 + width / 8) * grain, min(0.6, (width - 3) / 14)), contrast[1])
    return float(least * (contrast[1] / least) ** (rng.random() ** (1.8 if width < 6 else 1)))


def _unevenness(rng: Generator, strokes: list[Stroke], shape: Shape, width: float) -> np.ndarray:
    """How dark each part is: fading along the crack, a deep core in chipped edges, and debris."""
    dark = 1 + rng.uniform(0.05, 0.35) * field(rng, shape, rng.uniform(12, 40) + width)
    speckle = rng.uniform(0.05, 0.45 if width < 6 else 0.3)
    dark += speckle * field(rng, shape, rng.uniform(0.8, 2) + width / 6)
    if width > 1.9 and rng.random() < (0.8 if width < 7 else 0.3):
        share = rng.uniform(0.25, 0.55)
        cores = [(p + rng.normal(0, 0.11, p.shape) * w[:, None], share * w) for p, w in strokes]
        flank = rng.uniform(0.15, 0.6) + min(0.25, width / 40)
        dark *= flank + (1.8 - flank) * blur(cover_of(cores, shape), 0.25 + width / 20)
    if width > 7 and rng.random() < 0.4:
        dark *= 1 - rng.uniform(0.3, 0.9) * above(field(rng, shape, width / 3), 1.2, 0.5)
    return dark.clip(min=0.1)


def _surroundings(rng: Generator, cover: np.ndarray, width: float, depth: float) -> np.ndarray:
    """The light beside a crack: a lit rim on one side, and a band of damp or of dust."""
    gain = np.ones_like(cover)
    if rng.random() < 0.5:
        rim = shifted(cover, rng.uniform(0, 2 * np.pi), rng.uniform(1, 2) + width / 8) - cover
        gain += depth * rng.uniform(0.1, 0.5) * blur(rim.clip(min=0), 0.7)
    if rng.random() < 0.5:
        band = blur(cover, min(12, rng.uniform(2, 6) + width / 3))
        patchy = 1 + 0.5 * field(rng, (cover.shape[0], cover.shape[1]), 14)
        gain += depth * rng.uniform(-0.35, 0.12) * patchy * band / (band.max() + 1e-6)
    return gain
