"""Things on a surface that are no cracks. Each kind yields layers: an opacity and a colour."""

import string
from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.random import Generator

from crack_mm.ops import Shape
from crack_mm.synthetic.marks import BLACK, MARKS, Layers
from crack_mm.synthetic.noise import above, blur, clouds, field, log_uniform, shifted, warp
from crack_mm.synthetic.objects import OBJECTS
from crack_mm.synthetic.strokes import cover_of, crossing, even, somewhere, wander
from crack_mm.synthetic.surroundings import SURROUNDINGS
from crack_mm.synthetic.weathering import WEATHERING

OPAQUE = 0.6  # A crack under a layer of this opacity may no longer show.


def shadow(rng: Generator, shape: Shape) -> Layers:
    """Of a building, a tree, or a pole or wire."""
    kind = rng.integers(3)
    if kind == 2:
        width = log_uniform(rng, 3, 60)
        cover = blur(_band(rng, shape, width, 0.03), rng.uniform(1, 3))
    else:
        size = log_uniform(rng, 40, 120) if kind else 400
        cover = above(
            clouds(rng, shape, size, 0.3), rng.uniform(0, 0.6), log_uniform(rng, 4, 25) / size
        )
    yield rng.uniform(0.2, 0.7) * cover, BLACK


def stain(rng: Generator, shape: Shape) -> Layers:
    """Blots of oil, damp or lime."""
    blots = clouds(rng, shape, log_uniform(rng, 10, 90), rng.uniform(0.3, 1))
    cover = above(blots, rng.uniform(0.8, 2.2), log_uniform(rng, 0.15, 1.5))
    yield rng.uniform(0.15, 0.75) * cover, BLACK if rng.random() < 0.75 else _tinted(rng, 235)


def spots(rng: Generator, shape: Shape) -> Layers:
    """Holes, gum, leaves and drips, strewn or in a trail."""
    size = log_uniform(rng, 2.5, 22)
    if rng.random() < 0.35:
        places = crossing(rng, shape, 2 * max(shape), size * rng.uniform(1.8, 4), 0.1)
        places += rng.normal(0, size / 2, places.shape)
    else:
        places = np.array([somewhere(rng, shape) for _ in range(rng.integers(1, 14))])
    sizes = size * rng.uniform(0.4, 1.3, len(places))
    blobs = [
        even(p + rng.normal(0, s / 3.5, (3, 2)), s) for p, s in zip(places, sizes, strict=True)
    ]
    cover = blur(cover_of(blobs, shape), rng.uniform(0.5, 1.2 + size / 8)) * _worn(rng, shape)
    yield rng.uniform(0.25, 0.9) * cover, BLACK if rng.random() < 0.8 else _tinted(rng, 220)


def scuffs(rng: Generator, shape: Shape) -> Layers:
    """Chips and gaps between stones: as jagged as a crack, but only a few widths long."""
    width = log_uniform(rng, 1.2, 7)
    lengths = (4 + width) * rng.uniform(1, 3.5, rng.integers(2, 12))
    marks = [even(crossing(rng, shape, n, 2 + width / 2, 0.4, 0.5), width) for n in lengths]
    cover = blur(cover_of(marks, shape), 0.4 + width * rng.uniform(0, 0.3)) * _worn(rng, shape)
    yield rng.uniform(0.15, 0.65) * cover, BLACK


def joint(rng: Generator, shape: Shape) -> Layers:
    """Straight, even cuts between slabs, tiles or formwork boards."""
    line, width = crossing(rng, shape, 4 * max(shape), max(shape), 0), log_uniform(rng, 1.2, 12)
    across = (line[1] - line[0])[::-1] * (1, -1) / max(shape)
    spacing = rng.uniform(30, 200) + 3 * width
    lines = [line + i * spacing * across for i in (range(-3, 4) if rng.random() < 0.4 else [0])]
    if rng.random() < 0.4:
        lines.append(line[2] + np.outer([0, 2 * max(shape)], across))
    cover = blur(cover_of([even(path, width) for path in lines], shape), rng.uniform(0.5, 1))
    yield rng.uniform(0, 0.25) * shifted(cover, rng.uniform(0, 7), 1.5), _tinted(rng, 240)
    yield rng.uniform(0.2, 0.8) * cover * (1 + 0.15 * field(rng, shape, 6)).clip(0, 1.2), BLACK


def paint(rng: Generator, shape: Shape) -> Layers:
    """A worn road marking."""
    cover = _band(rng, shape, log_uniform(rng, 4, 70), float(rng.choice([0, 0.15])))
    colour = np.array([70, 195, 225]) if rng.random() < 0.3 else _tinted(rng, 230)
    yield rng.uniform(0.4, 0.95) * blur(cover, 0.7) * _worn(rng, shape), colour


def writing(rng: Generator, shape: Shape) -> Layers:
    """Stencils, labels and stamped dates."""
    canvas = np.zeros(shape, np.uint8)
    text = "".join(rng.choice(list(string.ascii_letters + string.digits), 8))
    scale = log_uniform(rng, 0.4, 2.2)
    corner = (somewhere(rng, shape) - (60 * scale, 0)).astype(int).tolist()
    cv2.putText(
        canvas,
        text,
        corner,
        cv2.FONT_HERSHEY_SIMPLEX,
        scale,
        255,
        rng.integers(1, 4).item(),
        cv2.LINE_AA,
    )
    turn = cv2.getRotationMatrix2D((shape[1] / 2, shape[0] / 2), rng.uniform(0, 360), 1)
    cover = cv2.warpAffine(canvas, turn, shape[::-1]) / np.float32(255)
    yield rng.uniform(0.3, 0.9) * cover, _tinted(rng, float(rng.choice([20, 240])))


def tyre_mark(rng: Generator, shape: Shape) -> Layers:
    """Smooth parallel smears."""
    path = crossing(rng, shape, 3 * max(shape), 12, rng.uniform(0, 0.12))
    run = path[-1] - path[0]
    width = log_uniform(rng, 2.5, 18)
    across = rng.uniform(1.4, 2.2) * width * run[::-1] * (1, -1) / np.linalg.norm(run)
    ribs = [even(path + i * across, width) for i in range(rng.integers(1, 6))]
    cover = blur(cover_of(ribs, shape), 1 + width / 5) * _worn(rng, shape)
    yield rng.uniform(0.15, 0.5) * cover, BLACK


def twigs(rng: Generator, shape: Shape) -> Layers:
    """Short, smooth sticks and straws, which lie on the surface and cast a shadow."""
    width, strokes = log_uniform(rng, 1.2, 5), []
    for _ in range(rng.integers(1, 4)):
        stem = crossing(rng, shape, width * rng.uniform(6, 22), 4, 0.25)
        strokes.append(even(stem, width))
        if rng.random() < 0.3:
            shoot = wander(rng, rng.uniform(0, 7), 6 * width, 4, 0.2)
            strokes.append(even(stem[len(stem) // 2] + shoot, 0.7 * width))
    cover = blur(cover_of(strokes, shape), 0.5)
    yield rng.uniform(0.15, 0.5) * blur(shifted(cover, rng.uniform(0, 7), width), 1), BLACK
    yield cover, rng.uniform(50, 230) * np.array([0.6, 0.85, 1])


def edge(rng: Generator, shape: Shape) -> Layers:
    """Where a kerb, a patch or an object begins."""
    reach = 2 * max(shape)
    bends = [float(rng.choice([0, 0.2])) for _ in range(2)]
    path = crossing(rng, shape, 2 * reach, 6, *bends)
    run = path[-1] - path[0]
    beyond = path[[-1, 0]] + run[::-1] * (1, -1)
    canvas = cv2.fillPoly(np.zeros(shape, np.uint8), [np.r_[path, beyond].astype(np.int32)], 255)
    cover = blur(canvas / np.float32(255), rng.uniform(0.6, 2))
    yield rng.uniform(0.2, 0.95) * cover, _tinted(rng, float(rng.choice([10, 60, 220])))


KINDS: dict[str, Callable[[Generator, Shape], Layers]] = {
    kind.__name__: kind
    for kind in (shadow, stain, spots, scuffs, joint, paint, writing, tyre_mark, twigs, edge)
}
SOLID = *OBJECTS, *SURROUNDINGS  # They hide the surface, and are never frayed.
EVERY_KIND = KINDS | {kind.__name__: kind for kind in (*MARKS, *WEATHERING, *SOLID)}


def paint_distractor(rng: Generator, photo: np.ndarray, kinds: Sequence[str]) -> np.ndarray:
    """Paints one of `kinds` on a (H, W, 3) float32 BGR photo, and returns the pixels it hides."""
    shape = photo.shape[0], photo.shape[1]
    hidden, roughen = np.zeros(shape, bool), _roughener(rng, shape)
    kind = EVERY_KIND[rng.choice(kinds)]
    for smooth, colour in kind(rng, shape):
        opacity = smooth if kind in SOLID else roughen(smooth)
        photo += (colour.astype(np.float32) - photo) * opacity[..., None]
        hidden |= opacity > OPAQUE
    return hidden


def _roughener(rng: Generator, shape: Shape) -> Callable[[np.ndarray], np.ndarray]:
    """Frays and speckles most layers. If only cracks were rough, a model would mark all that is."""
    if rng.random() < 0.3:
        return lambda opacity: opacity
    size = log_uniform(rng, 1.2, 5)
    grain = 1 + rng.uniform(0.1, 0.5) * field(rng, shape, size)
    fray = warp(rng, shape, size + 2, rng.uniform(0, 0.15))
    return lambda opacity: (fray(opacity) * grain).clip(0, 1)


def _band(rng: Generator, shape: Shape, width: float, bend: float) -> np.ndarray:
    return cover_of([even(crossing(rng, shape, 3 * max(shape), 25, bend), width)], shape)


def _worn(rng: Generator, shape: Shape) -> np.ndarray:
    return above(clouds(rng, shape, log_uniform(rng, 4, 30), 0.9), rng.uniform(-3, 0), 1.2)


def _tinted(rng: Generator, level: float) -> np.ndarray:
    return level * rng.uniform(0.92, 1.05, 3)
