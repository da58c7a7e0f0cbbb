"""Things that lie or grow on a surface. Kinds yield layers, as in `distractors`."""

import cv2
import numpy as np
from numpy.random import Generator

from crack_mm.ops import Shape
from crack_mm.synthetic.marks import BLACK, WHITE, Layers
from crack_mm.synthetic.noise import above, blur, clouds, field, log_uniform, shifted
from crack_mm.synthetic.strokes import cover_of, crossing, even, somewhere, wander

MARKER_CELLS = 6  # An ArUco marker of 4x4 bits, inside its black border.


def cable(rng: Generator, shape: Shape) -> Layers:
    """A wire, hose or pipe: smooth, of one width, with a gleam and a shadow."""
    width, light = log_uniform(rng, 1.5, 36), rng.uniform(0, 7)
    path = crossing(rng, shape, 3.5 * max(shape), 6, 0)
    run = (path[-1] - path[0]) / np.linalg.norm(path[-1] - path[0])
    phase = np.linspace(0, rng.uniform(2, 12), len(path)) + rng.uniform(0, 7)
    path += np.outer(rng.choice([0, 20, 50]) * np.sin(phase), run[::-1] * (1, -1))
    cover = blur(cover_of([even(path, width)], shape), 0.6)
    yield _shadow(rng, cover, light, 1 + width / 2), BLACK
    yield cover, np.full(3, rng.uniform(10, 50)) if rng.random() < 0.55 else any_colour(rng)
    gleam = blur(cover_of([even(path, width / 4)], shape), 0.4 + width / 8)
    yield rng.uniform(0, 0.6) * cover * shifted(gleam, light + np.pi, width / 5), WHITE


def plants(rng: Generator, shape: Shape) -> Layers:
    """Tufts of grass or weeds, green or dry, with the dark between their blades."""
    size, leafy = log_uniform(rng, 10, 70), rng.random() < 0.4
    roots = somewhere(rng, shape) + rng.normal(0, rng.uniform(5, 70), (rng.integers(2, 12), 2))
    green = np.array([rng.uniform(0.3, 0.6), 1, rng.uniform(0.6, 1.2)])
    for level in (25, rng.uniform(60, 110), rng.uniform(110, 190)):
        blades = []
        for root in np.repeat(roots, 4, axis=0):
            path = wander(rng, rng.uniform(0, 7), size * rng.uniform(0.4, 1.2), size / 6, 0.4, 0.08)
            outline = np.sin(np.linspace(0.3, 3, len(path)))
            blades.append(
                (root + path + rng.normal(0, size / 5, 2), outline * size / (4 if leafy else 18))
            )
        yield blur(cover_of(blades, shape), 0.6), level * green


def moss(rng: Generator, shape: Shape) -> Layers:
    patches = clouds(rng, shape, log_uniform(rng, 15, 100), 0.8)
    cover = above(patches + 0.5 * field(rng, shape, 2), rng.uniform(0.6, 1.8), 0.8)
    yield rng.uniform(0.4, 0.9) * cover, rng.uniform(40, 120) * np.array([0.45, 1, 0.85])


def fittings(rng: Generator, shape: Shape) -> Layers:
    """Plates, frames, covers and signs: boxes and rings with dark outlines."""
    canvas = np.zeros((128, 128), np.uint8)
    inner = rng.integers(2, 30).item()
    if rng.random() < 0.35:
        cv2.circle(canvas, (64, 64), 60, 255, cv2.FILLED, cv2.LINE_AA)
        cv2.circle(canvas, (64, 64), 60 - inner, 90, rng.integers(1, 4).item(), cv2.LINE_AA)
    else:
        canvas[:] = 255
        cv2.rectangle(canvas, (inner,) * 2, (127 - inner,) * 2, 90, rng.integers(1, 4).item())
    pattern, cover = _placed(rng, shape, canvas, log_uniform(rng, 0.2, 2.5), canvas > 0)
    yield _shadow(rng, cover, rng.uniform(0, 7), rng.uniform(1, 5)), BLACK
    yield rng.uniform(0.6, 1) * cover, pattern[..., None] * any_colour(rng)


def ruler(rng: Generator, shape: Shape) -> Layers:
    """A rule with its ticks and numbers, or a card of lines for gauging widths."""
    canvas = np.full((rng.integers(40, 110), 600), 255, np.uint8)
    gauge = rng.random() < 0.3
    for number, x in enumerate(range(10, 590, 24 if gauge else 6)):
        length = 30 if gauge else (20 if number % 10 == 0 else 11)
        canvas[:length, x : x + 1 + gauge * number // 3] = 20
        if number % 10 == 0:
            cv2.putText(canvas, str(number), (x - 6, 36), cv2.FONT_HERSHEY_SIMPLEX, 0.5, 20)
    pattern, cover = _placed(rng, shape, canvas, log_uniform(rng, 0.35, 2))
    colour = np.array([50, 205, 230]) if rng.random() < 0.3 else WHITE * rng.uniform(0.7, 1)
    yield _shadow(rng, cover, rng.uniform(0, 7), rng.uniform(1, 4)), BLACK
    yield cover, pattern[..., None] * colour


def marker(rng: Generator, shape: Shape) -> Layers:
    """A sheet with a square of black and white cells, like an ArUco marker."""
    bits = 255 * rng.integers(0, 2, (MARKER_CELLS - 2, MARKER_CELLS - 2), np.uint8)
    sheet = np.pad(np.pad(bits, 1), rng.integers(1, 3), constant_values=255)
    canvas = np.kron(sheet.clip(min=25), np.ones((12, 12), np.uint8))
    pattern, cover = _placed(rng, shape, canvas, log_uniform(rng, 0.25, 3))
    yield _shadow(rng, cover, rng.uniform(0, 7), rng.uniform(0.5, 3)), BLACK
    yield cover, pattern[..., None] * WHITE * rng.uniform(0.75, 1)


def _placed(
    rng: Generator, shape: Shape, canvas: np.ndarray, zoom: float, solid: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """A uint8 drawing and its `solid` part, turned and put somewhere, both from 0 to 1."""
    angle = rng.uniform(0, 360) if rng.random() < 0.5 else 90 * rng.integers(4) + rng.normal(0, 3)
    move = cv2.getRotationMatrix2D((0, 0), float(angle), zoom)
    move[:, 2] = somewhere(rng, shape) - move[:, :2] @ canvas.shape[::-1] / 2
    drawing = blur(canvas / np.float32(255), 0.4 / zoom)
    outline = np.ones_like(drawing) if solid is None else solid.astype(np.float32)
    pattern = cv2.warpAffine(drawing, move, shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    return pattern, blur(cv2.warpAffine(outline, move, shape[::-1]), 0.5)


def _shadow(rng: Generator, cover: np.ndarray, angle: float, distance: float) -> np.ndarray:
    return rng.uniform(0.2, 0.7) * blur(shifted(cover, angle, distance), 0.5 + distance / 4)


def any_colour(rng: Generator) -> np.ndarray:
    return (rng.uniform(50, 220) * np.exp(rng.normal(0, rng.choice([0.03, 0.35]), 3))).clip(0, 255)


OBJECTS = (cable, plants, moss, fittings, ruler, marker)
