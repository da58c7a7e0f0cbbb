"""Marks of building and of use that are no cracks. Kinds yield layers, as in `distractors`."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from crack_mm.ops import Shape
from crack_mm.synthetic.noise import above, blur, clouds, field, log_uniform, shifted, wave
from crack_mm.synthetic.strokes import cover_of, crossing, even, somewhere, wander

Layers = Iterator[tuple[np.ndarray, np.ndarray]]
BLACK, WHITE = np.zeros(3), np.full(3, 245.0)
RUST = np.array([40, 80, 130])


def formwork(rng: Generator, shape: Shape) -> Layers:
    """Boards of their own shade and grain, with thin, patchy seams between them."""
    across = distance_across(rng, shape)
    spacing = log_uniform(rng, 30, 260)
    boards = np.floor(across / spacing).astype(int)
    shades = rng.random(16, np.float32)[boards % 16]
    yield log_uniform(rng, 0.02, 0.2) * shades, BLACK
    yield log_uniform(rng, 0.01, 0.08) * stripes(rng, across, log_uniform(rng, 1.5, 8)), BLACK
    wobble = log_uniform(rng, 0.08, 0.7) * field(rng, shape, log_uniform(rng, 3, 15))
    to_seam = np.abs((across + wobble + spacing / 2) % spacing - spacing / 2)
    width = log_uniform(rng, 0.7, 4) * np.exp(rng.uniform(0, 0.6) * field(rng, shape, 5))
    patchy = (1 + rng.uniform(0.1, 0.6) * clouds(rng, shape, 30, 0.9)).clip(0, 1.5)
    seams = blur((width / 2 + 0.5 - to_seam).clip(0, 1), 0.6) * patchy
    yield rng.uniform(0, 0.3) * shifted(seams, rng.uniform(0, 7), 2), WHITE
    yield log_uniform(rng, 0.1, 0.75) * seams, RUST if rng.random() < 0.3 else BLACK


def grooves(rng: Generator, shape: Shape) -> Layers:
    """The close, parallel furrows of a tined road, or of ribbed sheet."""
    across = distance_across(rng, shape) + rng.uniform(0, 1) * field(rng, shape, 30)
    spacing = log_uniform(rng, 3.5, 28)
    furrows = above(np.cos(2 * np.pi * across / spacing), rng.uniform(0.2, 0.9), 0.5)
    strength = 0.4 + stripes(rng, across, spacing) + 0.25 * clouds(rng, shape, 20, 0.9)
    yield log_uniform(rng, 0.08, 0.5) * furrows * strength.clip(0, 1.5), BLACK


def gap(rng: Generator, shape: Shape) -> Layers:
    """A straight dark slot with one lit side: an expansion joint, a drain, or under a ledge."""
    across, width = distance_across(rng, shape), log_uniform(rng, 2, 50)
    soft = log_uniform(rng, 1, 2 + width / 2)
    yield rng.uniform(0, 0.5) * above(across, 0, 1), rng.choice([BLACK, WHITE])
    yield rng.uniform(0.4, 0.95) * above(across, 0, 1.5) * (1 - above(across, width, soft)), BLACK
    yield rng.uniform(0, 0.5) * above(across, -rng.uniform(1, 8), 1) * above(-across, 0, 1), WHITE


def scratches(rng: Generator, shape: Shape) -> Layers:
    """Smooth, faint lines, as a trowel, a pencil or a dragged thing leaves them."""
    lengths = rng.uniform(30, 400, rng.integers(1, 6))
    bend = float(rng.choice([0, 0.08]))
    lines = [even(crossing(rng, shape, n, 8, bend), rng.uniform(0.7, 2.5)) for n in lengths]
    pale = rng.random() < 0.5
    yield log_uniform(rng, 0.05, 0.5) * blur(cover_of(lines, shape), 0.6), WHITE if pale else BLACK


def spray(rng: Generator, shape: Shape) -> Layers:
    """Loops and strokes of spray paint, crayon or pen."""
    width, strokes = log_uniform(rng, 2, 22), []
    for _ in range(rng.integers(1, 4)):
        count = rng.integers(15, 90).item()
        headings = rng.uniform(0, 7) + (rng.uniform(0.03, 0.3) * wave(rng, count, 14)).cumsum()
        path = (3 + width / 6) * np.c_[np.cos(headings), np.sin(headings)].cumsum(0)
        strokes.append(even(path - path.mean(0) + somewhere(rng, shape), width))
    cover = blur(cover_of(strokes, shape), 0.4 + width * rng.uniform(0, 0.25))
    colour = (
        np.full(3, 25) if rng.random() < 0.3 else rng.permutation([30, rng.uniform(30, 200), 190])
    )
    yield rng.uniform(0.5, 0.95) * cover, colour


def branch_shadows(rng: Generator, shape: Shape) -> Layers:
    """The shadow of a bare tree, which forks like a crack, but is smooth and soft."""
    width = log_uniform(rng, 4, 22)
    limbs = [even(crossing(rng, shape, 2.5 * max(shape), 14, 0.25), width)]
    for _ in range(rng.integers(1, 7)):
        start = rng.choice(limbs[rng.integers(len(limbs))][0])
        limb = start + wander(rng, rng.uniform(0, 7), rng.uniform(60, 250), 12, 0.25)
        limbs.append(even(limb, width * rng.uniform(0.4, 0.8)))
    yield rng.uniform(0.25, 0.6) * blur(cover_of(limbs, shape), rng.uniform(1.5, 4)), BLACK


def distance_across(rng: Generator, shape: Shape) -> np.ndarray:
    """Each pixel's signed distance from a line, which is upright or level more often than not."""
    square = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.04)
    angle = square if rng.random() < 0.65 else rng.uniform(0, 2 * np.pi)
    x, y = somewhere(rng, shape, 0.1)
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    return ((columns - x) * np.cos(angle) + (rows - y) * np.sin(angle)).astype(np.float32)


def stripes(rng: Generator, across: np.ndarray, width: float) -> np.ndarray:
    """Random values from 0 to 1 that change every `width` pixels of `across`."""
    places = (across - across.min()) / width
    values = rng.random(int(places.max()) + 2)
    return np.interp(places, np.arange(len(values)), values).astype(np.float32)


MARKS = (formwork, grooves, gap, scratches, spray, branch_shadows)
