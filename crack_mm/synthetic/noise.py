"""Random numbers, curves and fields that vary smoothly."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from crack_mm.ops import Shape


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def wave(rng: Generator, count: int, period: float) -> np.ndarray:
    """`count` values near unit variance, which change direction every `period` steps."""
    knots = rng.standard_normal(int(count / period) + 3)
    return np.interp(np.arange(count) / period + rng.random(), np.arange(len(knots)), knots)


def field(rng: Generator, shape: Shape, size: float, stretch: float = 1) -> np.ndarray:
    """(H, W) float32 near unit variance, with blobs `size` pixels high and `stretch` times as wide.

    Its grid is turned at random, so that no row or column stands out.
    """
    if size <= 1 and stretch == 1:
        return rng.standard_normal(shape, np.float32)
    reach = np.hypot(*shape) / size
    cells = rng.standard_normal((int(reach) + 6, int(reach / stretch) + 6), np.float32)
    to_cells = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), 1 / size)
    to_cells[0] /= stretch
    to_cells[:, 2] = np.array(cells.shape[::-1]) / 2 - to_cells[:, :2] @ shape[::-1] / 2
    cells = cv2.resize(cells, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return 1.2 * cv2.warpAffine(cells, 2 * to_cells, shape[::-1], flags=flags)


def clouds(rng: Generator, shape: Shape, size: float, roughness: float = 0.5) -> np.ndarray:
    """A `field` with two finer ones on it, each `roughness` times as strong as the last."""
    weights = roughness ** np.arange(3)
    weights /= np.linalg.norm(weights)
    layers = [float(w) * field(rng, shape, max(1, size / 3**i)) for i, w in enumerate(weights)]
    return sum(layers[1:], layers[0])


def above(values: np.ndarray, level: float, softness: float) -> np.ndarray:
    """0 below `level` and 1 above it, with a ramp `softness` wide between."""
    return ((values - level) / softness + 0.5).clip(0, 1)


def blur(values: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(values, (0, 0), sigma)


def shifted(values: np.ndarray, angle: float, distance: float) -> np.ndarray:
    move = np.array([[1, 0, distance * np.cos(angle)], [0, 1, distance * np.sin(angle)]])
    return cv2.warpAffine(values, move, values.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def warp(
    rng: Generator, shape: Shape, size: float, strength: float
) -> Callable[[np.ndarray], np.ndarray]:
    """Moves an image's pixels by about `strength` times `size`, in patches of that size."""
    y, x = (axis + size * strength * field(rng, shape, size) for axis in np.indices(shape, "f"))
    return lambda values: cv2.remap(values, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
