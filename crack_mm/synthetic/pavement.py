"""A plain generator: grainy asphalt with dark, wandering cracks and their exact masks."""

from pathlib import Path

import cv2
import numpy as np

from crack_mm.io.images import write_image

_OVERSAMPLING = 4


def pavement(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    """(H, W) float32 grey levels: grain, stones, stains and uneven light."""
    surface = np.full(shape, rng.uniform(100, 170), np.float32)
    for size, strength in ((1, 7), (3, 9), (24, 6), (128, 12)):
        cells = rng.standard_normal((shape[0] // size + 2, shape[1] // size + 2), np.float32)
        surface += strength * cv2.resize(cells, shape[::-1], interpolation=cv2.INTER_CUBIC)
    return surface


def crack_cover(rng: np.random.Generator, shape: tuple[int, int], cracks: int) -> np.ndarray:
    """(H, W) shares of each pixel that the cracks cover; they are 1.5 to 4 px wide."""
    canvas = np.zeros([_OVERSAMPLING * length for length in shape], np.uint8)
    for _ in range(cracks):
        steps = max(shape) // 4
        heading = rng.uniform(0, 2 * np.pi) + rng.normal(0, 0.12, steps).cumsum()
        heading += rng.normal(0, 0.4, steps)
        path = 4 * np.c_[np.cos(heading), np.sin(heading)].cumsum(0)
        path += rng.uniform(0.2, 0.8, 2) * shape[::-1] - path[steps // 2]
        width = round(_OVERSAMPLING * rng.uniform(1.5, 4))
        cv2.polylines(canvas, [(_OVERSAMPLING * path).astype(np.int32)], False, 255, width)
    return cv2.resize(canvas, shape[::-1], interpolation=cv2.INTER_AREA).astype(np.float32) / 255


def cracked_pavement(
    rng: np.random.Generator, shape: tuple[int, int], cracks: int = 2
) -> tuple[np.ndarray, np.ndarray]:
    """A (H, W, 3) uint8 photo and its boolean mask."""
    cover = crack_cover(rng, shape, cracks)
    grey = pavement(rng, shape) * (
        1 - rng.uniform(0.35, 0.6) * cv2.GaussianBlur(cover, (0, 0), 0.6)
    )
    photo = grey[..., None] * rng.uniform(0.97, 1.03, 3).astype(np.float32)
    return photo.clip(0, 255).astype(np.uint8), cover >= 0.5


def write_data_set(
    root: Path, sizes: dict[str, int], shape: tuple[int, int], seed: int = 0
) -> None:
    """Writes `SPLIT/images/` and `SPLIT/masks/` with `sizes[SPLIT]` pairs for each split."""
    rng = np.random.default_rng(seed)
    for split, size in sizes.items():
        for number in range(size):
            photo, mask = cracked_pavement(rng, shape, cracks=rng.integers(1, 3).item())
            write_image(root / split / "images" / f"{number:03}.jpg", photo)
            write_image(root / split / "masks" / f"{number:03}.png", mask)
