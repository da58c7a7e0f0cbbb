"""Sound surfaces, from smooth plaster to coarse asphalt, and what a camera does to them."""

import cv2
import numpy as np
from numpy.random import Generator

from crack_mm.ops import Shape
from crack_mm.synthetic.noise import above, blur, clouds, field, log_uniform, shifted, warp


def surface(rng: Generator, shape: Shape) -> np.ndarray:
    """(H, W, 3) float32 BGR. Each texture is present or not by chance, at any scale."""
    grain = log_uniform(rng, 0.9, 3.5) if rng.random() < 0.65 else log_uniform(rng, 3, 12)
    rough = log_uniform(rng, 0.025, 0.2) * (1 + grain / 12)
    light = rough * rng.uniform(0.2, 0.8) * field(rng, shape, max(1, grain / 2))
    light += log_uniform(rng, 0.01, 0.14) * clouds(rng, shape, log_uniform(rng, 10, 150), 0.8)
    for texture, chance in ((_stones, 0.55), (_relief, 0.55), (_flecks, 0.7), (_brushing, 0.25)):
        if rng.random() < chance:
            light += rough * rng.uniform(0.4, 1.2) * texture(rng, shape, grain)
    light += rng.uniform(0, 0.15) * field(rng, shape, 250)
    if rng.random() < 0.15 + grain / 12:  # Out of focus, or enlarged.
        light = blur(light, grain * rng.uniform(0.15, 0.4) + 0.3)
    return _coloured(rng, light)


def close_up(rng: Generator, shape: Shape) -> np.ndarray:
    """As `surface`, of stones that are packed tight. The dark gaps between them are no cracks."""
    size = log_uniform(rng, 6, 26)
    distance, cells = _cells(rng, shape, size)
    shades = rng.standard_normal(cells.max() + 1, np.float32)[cells]
    seams = cv2.morphologyEx(shades, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 0
    inside = cv2.distanceTransform((~seams).astype(np.uint8), cv2.DIST_L2, 3)
    gap = size * rng.uniform(0.02, 0.1) * (1 + field(rng, shape, size))
    stone = above(inside - gap, 0, 1.5) * (1 - above(distance, size * rng.uniform(0.5, 1), 2))
    binder = rng.uniform(-0.8, -0.1) + rng.uniform(0.1, 0.35) * field(rng, shape, size / 4)
    light = stone * rng.uniform(0.1, 0.35) * shades + (1 - stone) * binder
    light -= rng.uniform(0, 0.6) * (shifted(stone, rng.uniform(0, 7), size / 8) - stone).clip(0)
    light = warp(rng, shape, size, 0.12)(light)
    light += rng.uniform(0.03, 0.15) * clouds(rng, shape, 5, 0.9)
    return _coloured(rng, blur(light - light.mean(), rng.uniform(0.4, 1.2)))


def _coloured(rng: Generator, light: np.ndarray) -> np.ndarray:
    tint = rng.uniform(65, 205) * (1 + rng.normal(0, 0.06) * np.array([-1, 0, 0.7], np.float32))
    return (np.exp(light)[..., None] * tint.astype(np.float32)).clip(0, 255)


def _cells(rng: Generator, shape: Shape, size: float) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's distance to the nearest of some points about `size` apart, and its number."""
    seeds = (rng.random(shape, np.float32) > 1 / size**2).astype(np.uint8)
    return cv2.distanceTransformWithLabels(seeds, cv2.DIST_L2, 5)


def _stones(rng: Generator, shape: Shape, grain: float) -> np.ndarray:
    """Aggregate: cells of their own shade, with darker binder in the gaps between some."""
    size = 1.5 + 1.5 * grain
    distance, cells = _cells(rng, shape, size)
    shades = rng.standard_normal(cells.max() + 1, np.float32)
    stone = 1 - above(distance, size * rng.uniform(0.35, 0.8), 0.25 * size)
    stones = blur(stone * (shades[cells] + rng.uniform(-0.3, 2)), 0.4 + grain / 10)
    return stones - stones.mean()


def _relief(rng: Generator, shape: Shape, grain: float) -> np.ndarray:
    """Bumps in slanting light."""
    height = field(rng, shape, 1.3 * grain + 0.4)
    if rng.random() < 0.5:
        height = height.clip(max=rng.uniform(-0.8, 0.8))  # Worn flat, with hollows.
    slope = height - shifted(height, rng.uniform(0, 2 * np.pi), 0.7 + grain / 4)
    return 0.8 * slope / (slope.std() + 1e-6) + rng.uniform(0, 0.6) * (height - height.mean())


def _flecks(rng: Generator, shape: Shape, grain: float) -> np.ndarray:
    """Sparse pores and glints."""
    values = field(rng, shape, grain * rng.uniform(1, 2) + 0.5)
    glints, pores = (above(v, rng.uniform(1.6, 2.8), 0.7) for v in (values, -values))
    return rng.uniform(0, 4) * glints - rng.uniform(0, 5) * pores


def _brushing(rng: Generator, shape: Shape, grain: float) -> np.ndarray:
    """The parallel streaks of a broom, a saw or running water."""
    return 0.7 * field(rng, shape, grain + 0.5, stretch=log_uniform(rng, 4, 40))


def photograph(rng: Generator, photo: np.ndarray) -> np.ndarray:
    """A uint8 photo as another camera would give it: softer or sharper, and compressed."""
    sharpen = rng.uniform(-0.8, 0.8)
    photo = cv2.addWeighted(photo, 1 + sharpen, blur(photo, 1), -sharpen, 0)
    if rng.random() < 0.6:
        quality = [cv2.IMWRITE_JPEG_QUALITY, rng.integers(40, 95).item()]
        photo = cv2.imdecode(cv2.imencode(".jpg", photo, quality)[1], cv2.IMREAD_COLOR)
    return photo
