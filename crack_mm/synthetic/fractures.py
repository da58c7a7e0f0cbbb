"""Cracks as cameras see them: from a broken line thinner than a pixel to a filled trench."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from crack_mm.errors import InputError
from crack_mm.ops import Shape
from crack_mm.synthetic.courses import branching, crazing, following
from crack_mm.synthetic.noise import above, blur, clouds, field, log_uniform, shifted, warp
from crack_mm.synthetic.strokes import Stroke, cover_of, even

THINNEST_MASK = 2.4  # A hairline is marked this wide, as people mark it.
WIDE = 7  # From this width on, a crack shows its inside.


@dataclass(frozen=True)
class FractureStyle:
    """The kinds of crack to paint.

    Attributes:
        width: The range of a crack's usual width, in pixels, drawn evenly on a log scale.
        faint: The share of thin cracks that only just stand out from the surface's grain.
        crazed: The share of thin cracks that form a net of cells.
        pale: The share of thin cracks that lie in a band of dust or lime.
        filled: The share of wide cracks that are full of grit, and so only a little darker.
    """

    width: tuple[float, float] = (0.8, 6)
    faint: float = 0.6
    crazed: float = 0.12
    pale: float = 0.1
    filled: float = 0.5

    def __post_init__(self) -> None:
        if not 0 < self.width[0] <= self.width[1]:
            raise InputError(
                f"Cracks of width {self.width} cannot be painted. Give (least, most), above 0."
            )


def paint_fracture(
    rng: Generator, photo: np.ndarray, style: FractureStyle, course: np.ndarray | None = None
) -> np.ndarray:
    """Paints one crack on a (H, W, 3) float32 BGR photo, and returns its mask.

    Args:
        course: The (K, 2) corners of a path that it must follow, such as a mortar joint.
    """
    shape = photo.shape[0], photo.shape[1]
    width = log_uniform(rng, *style.width)
    if course is not None:
        strokes = following(rng, course, width)
    elif width < 4 and rng.random() < style.crazed:
        strokes = crazing(rng, shape, width)
    else:
        strokes = branching(rng, shape, width)
    cover = cover_of(strokes, shape)
    if width >= 4:
        ragged = rng.uniform(0.03, 0.22) if course is None else log_uniform(rng, 0.01, 0.12)
        cover = warp(rng, shape, rng.uniform(3, 5) + width / 4, ragged)(cover)
    if width < WIDE:
        _paint_thin(rng, photo, cover, strokes, width, style)
    else:
        _paint_wide(rng, photo, cover, width, rng.random() < style.filled)
    line = cover_of([even(path, THINNEST_MASK) for path, _ in strokes], shape)
    # People draw an outline that is smoother than the crack's edge, and just outside it.
    return (blur(cover, 0.8 + width / 14) >= 0.3) | (line >= 0.5)


def _paint_thin(
    rng: Generator,
    photo: np.ndarray,
    cover: np.ndarray,
    strokes: list[Stroke],
    width: float,
    style: FractureStyle,
) -> None:
    """A soft dark line. How faint it may be depends on the surface's grain at its own size."""
    shape = cover.shape[0], cover.shape[1]
    softness = log_uniform(rng, 0.4, 0.8 + width / 5)
    grey = photo[..., 1] + 4
    grain = blur(grey, softness + width / 5) / blur(grey, 3 + width / 2) - 1
    least = float(np.clip(2.6 * np.abs(grain).mean(), 0.06 + width / 60, 0.6))
    faint = rng.random() < style.faint
    depth = least * log_uniform(rng, 1, 2.2) if faint else rng.uniform(min(2 * least, 0.8), 0.95)
    shade = blur(cover, softness)
    shade /= width / np.hypot(width, 2.3 * softness)  # So that `depth` is that of its middle.
    if rng.random() < 0.15:
        shade = np.maximum(shade, _chips(rng, strokes, shape, width))
    if faint or rng.random() < 0.6:
        shade *= _broken(rng, shape, width)
    if rng.random() < 0.5:  # It passes between the stones, and shows less beside a bright one.
        shade *= (1 - rng.uniform(0.1, 0.4) * grain / (grain.std() + 1e-4)).clip(0.2, 1.5)
    if rng.random() < style.pale:
        band = blur(cover, rng.uniform(1, 3) + width / 2)
        patchy = (1 + 0.4 * clouds(rng, shape, 12, 0.9)).clip(0)
        photo *= (1 + min(1, 2 * depth) * patchy * band / (band.max() + 1e-6))[..., None]
        depth *= rng.uniform(0.2, 1.2)
    else:
        photo *= _banks(rng, shade.clip(max=1), width, depth)[..., None]
    photo *= (1 - (depth * shade)[..., None] * _earthy(rng)).clip(0.04)


def _paint_wide(
    rng: Generator, photo: np.ndarray, cover: np.ndarray, width: float, filled: bool
) -> None:
    """A trench: one wall in shadow, and a floor that is black, or of grit and dirt."""
    shape = cover.shape[0], cover.shape[1]
    floor = rng.uniform(0.35, 0.8) if filled else log_uniform(rng, 0.05, 0.4)
    grit = rng.uniform(0.05, 0.5) * clouds(rng, shape, log_uniform(rng, 3, 5 + width / 2), 0.8)
    light = floor * np.exp(grit)
    lit = blur(shifted(cover, rng.uniform(0, 7), width * rng.uniform(0.2, 0.7)), 1 + width / 12)
    light *= 1 - rng.uniform(0, 0.8) * (lit if rng.random() < 0.5 else 1 - lit)
    if rng.random() < (0.7 if filled else 0.2):
        stones = above(field(rng, shape, rng.uniform(2, 3 + width / 2)), rng.uniform(0.7, 2), 0.4)
        light += stones * rng.uniform(0.2, 0.8)
    kept = rng.uniform(0, 0.8)  # How much of the surface's own pattern goes on inside.
    inside = (kept * photo + (1 - kept) * np.float32(cv2.mean(photo)[:3])) / _earthy(rng)
    photo *= _banks(rng, cover, width, 1 - floor)[..., None]
    if filled and rng.random() < 0.6:  # Its edge goes round the surface's bright stones.
        grey = blur(photo[..., 1], 1 + width / 15)
        brightness = (grey - grey.mean()) / (grey.std() + 3)
        cover = above(blur(cover, width / 6) - 0.2 * brightness.clip(-1.5, 2), 0.5, 0.2)
    opacity = blur(cover, log_uniform(rng, 0.5, 1 + width / 12))
    photo += (inside * light.clip(max=1)[..., None] - photo) * opacity[..., None]


def _broken(rng: Generator, shape: Shape, width: float) -> np.ndarray:
    """A crack's darkness along its way: it fades in stretches, and may be a string of beads."""
    stretches = rng.uniform(0.05, 0.35) * field(rng, shape, log_uniform(rng, 10, 50))
    beads = log_uniform(rng, 0.1, 0.7) * field(rng, shape, rng.uniform(1, 3) + width / 2)
    return (1 + stretches + beads).clip(0.05, 2)


def _chips(rng: Generator, strokes: list[Stroke], shape: Shape, width: float) -> np.ndarray:
    """Small pits where the edge has broken away."""
    points = np.concatenate([path for path, _ in strokes]) if strokes else np.zeros((1, 2))
    pits = [
        even(point + rng.normal(0, 1.2, (3, 2)), width + rng.uniform(1, 3))
        for point in rng.choice(points, 2 + len(points) // 25)
    ]
    return blur(cover_of(pits, shape), 0.7)


def _banks(rng: Generator, cover: np.ndarray, width: float, depth: float) -> np.ndarray:
    """The light beside a crack: a lit rim on one side, and a band of damp or of dust."""
    gain = np.ones_like(cover)
    if rng.random() < 0.5:
        rim = shifted(cover, rng.uniform(0, 7), rng.uniform(1.2, 2.5) + width / 5) - cover
        gain += depth * rng.uniform(0.1, 0.8) * blur(rim.clip(min=0), 0.6)
    if rng.random() < 0.4:
        band = blur(cover, min(10, rng.uniform(2, 6) + width / 3))
        patchy = 1 + 0.5 * field(rng, (cover.shape[0], cover.shape[1]), 14)
        gain += depth * rng.uniform(-0.35, 0.15) * patchy * band / (band.max() + 1e-6)
    return gain


def _earthy(rng: Generator) -> np.ndarray:
    """How much of blue, green and red a crack takes: dirt is brown, and shadow a little blue."""
    brown = rng.uniform(-0.05, 0.25) * (rng.random() < 0.4)
    return np.array([1 + brown, 1, 1 - brown], np.float32) ** 0.7
