"""What a wide view shows beside the surface. Kinds yield layers, as in `distractors`."""

import cv2
import numpy as np
from numpy.random import Generator

from crack_mm.ops import Shape
from crack_mm.synthetic.marks import BLACK, WHITE, Layers, distance_across
from crack_mm.synthetic.noise import above, blur, clouds, field, log_uniform
from crack_mm.synthetic.objects import any_colour
from crack_mm.synthetic.strokes import cover_of, even, somewhere, wander

SKY = np.array([245.0, 205, 170])


def foliage(rng: Generator, shape: Shape) -> Layers:
    """A bush, a verge or a heap of rubble, full of dark hollows."""
    size = log_uniform(rng, 3, 16)
    leaves = clouds(rng, shape, size, 0.6) + field(rng, shape, size, log_uniform(rng, 1, 6))
    outline = distance_across(rng, shape) + size * leaves + 15 * field(rng, shape, 50)
    hue = np.array([rng.uniform(0.35, 0.9), 1, rng.uniform(0.6, 1.25)], np.float32)
    shades = rng.uniform(40, 120) * np.exp(rng.uniform(0.25, 0.6) * leaves.clip(max=1.5))
    yield above(outline, 0, 1.5), shades[..., None] * hue


def sky(rng: Generator, shape: Shape) -> Layers:
    """Beyond the structure's edge, often with a bare tree in front of it."""
    beyond = above(distance_across(rng, shape), 0, 1.5)
    yield beyond, WHITE + (SKY - WHITE) * rng.uniform(0, 1.5)
    limbs = [even(somewhere(rng, shape) + wander(rng, rng.uniform(0, 7), 200, 8, 0.3, 0.1), 5)]
    for _ in range(rng.integers(4, 30)):
        path, widths = limbs[rng.integers(len(limbs))]
        twig = rng.choice(path) + wander(rng, rng.uniform(0, 7), rng.uniform(30, 120), 6, 0.3, 0.15)
        limbs.append(even(twig, 0.65 * widths[0]))
    if rng.random() < 0.6:
        yield 0.85 * beyond * blur(cover_of(limbs, shape), 0.6), np.array([45, 55, 65])


def clutter(rng: Generator, shape: Shape) -> Layers:
    """Machines, railings and buildings: bars and blocks of any shade, in front of each other."""
    canvas = np.full((*shape, 3), rng.uniform(10, 120), np.uint8)
    tilt = rng.normal(0, 12)
    for size in np.geomspace(150, 12, rng.integers(8, 40)):
        sides = size * log_uniform(rng, 0.03, 1), size * log_uniform(rng, 1, 4)
        angle = tilt + rng.choice([0, 90, rng.uniform(0, 180)])
        corners = cv2.boxPoints((somewhere(rng, shape).tolist(), sides, float(angle)))
        colour = any_colour(rng) * rng.choice([0.15, 0.6, 1.1])
        cv2.fillConvexPoly(canvas, corners.astype(np.int32), colour.tolist(), cv2.LINE_AA)
    light = np.exp(0.15 * clouds(rng, shape, 60, 0.6))
    beyond = above(distance_across(rng, shape), 0, 1.5)
    yield beyond, blur(canvas, log_uniform(rng, 0.5, 2)) * light[..., None]


def frame(rng: Generator, shape: Shape) -> Layers:
    """A dark or pale line along the photo's border, as scanning and cropping leave it."""
    cover = np.zeros(shape, np.float32)
    inset = rng.choice([0, rng.integers(12).item()])
    np.rot90(cover, rng.integers(4).item())[inset : inset + rng.integers(1, 5)] = 1
    yield rng.uniform(0.1, 0.9) * blur(cover, 0.6), BLACK if rng.random() < 0.8 else WHITE


SURROUNDINGS = (foliage, sky, clutter, frame)
