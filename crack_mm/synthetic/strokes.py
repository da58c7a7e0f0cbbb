"""Paths across an image, and the share of each pixel that they cover.

A *path* is (K, 2) points, x before y. A *stroke* is a path with the K widths along it.
"""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.random import Generator

from crack_mm.ops import Shape
from crack_mm.synthetic.noise import wave

Stroke = tuple[np.ndarray, np.ndarray]
_OVERSAMPLING = 3


def wander(
    rng: Generator, heading: float, length: float, step: float, bend: float, jag: float = 0
) -> np.ndarray:
    """A path from the origin. It turns by about `bend` radians slowly, and by `jag` abruptly."""
    count = max(3, round(length / step))
    slow = wave(rng, count, 60 / step)
    abrupt = 0.8 * wave(rng, count, rng.uniform(3, 8)) + rng.standard_normal(count)
    turns = bend * slow + jag * abrupt
    steps = step * np.c_[np.cos(heading + turns), np.sin(heading + turns)]
    return steps.cumsum(0) - steps[0]


def somewhere(rng: Generator, shape: Shape, margin: float = 0) -> np.ndarray:
    return rng.uniform(margin, 1 - margin, 2) * shape[::-1]


def crossing(
    rng: Generator, shape: Shape, length: float, step: float, bend: float, jag: float = 0
) -> np.ndarray:
    """A `wander` in any direction whose middle is in the image."""
    path = wander(rng, rng.uniform(0, 2 * np.pi), length, step, bend, jag)
    return path + somewhere(rng, shape, 0.1) - path[len(path) // 2]


def even(path: np.ndarray, width: float) -> Stroke:
    return path, np.full(len(path), width)


def cover_of(strokes: Iterable[Stroke], shape: Shape) -> np.ndarray:
    """(H, W) float32 from 0 to 1."""
    canvas = np.zeros([_OVERSAMPLING * length for length in shape], np.uint8)
    for path, widths in strokes:
        points = (_OVERSAMPLING * path).round().astype(int).tolist()
        # OpenCV draws a thick line one pixel wider than it is asked to.
        thickness = (_OVERSAMPLING * widths - 1).round().clip(min=1).astype(int).tolist()
        for start, end, width in zip(points, points[1:], thickness, strict=False):
            cv2.line(canvas, start, end, 255, width)
    return cv2.resize(canvas, shape[::-1], interpolation=cv2.INTER_AREA) * np.float32(1 / 255)
