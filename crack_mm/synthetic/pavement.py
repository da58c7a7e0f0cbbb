"""Whole photos of plain asphalt with clear cracks, for the demo and for checks."""

from pathlib import Path

import numpy as np

from crack_mm.io.images import write_image
from crack_mm.synthetic.cracks import CrackStyle, paint_crack
from crack_mm.synthetic.noise import field

CLEAR_CRACKS = CrackStyle(width=(2.5, 4.5), contrast=(0.45, 0.65), bright=0, networks=0)


def cracked_pavement(
    rng: np.random.Generator, shape: tuple[int, int], cracks: int = 2
) -> tuple[np.ndarray, np.ndarray]:
    """A (H, W, 3) uint8 photo and its boolean mask."""
    grey = np.full(shape, rng.uniform(100, 170), np.float32)
    for size, strength in ((1, 7), (3, 8), (24, 6), (128, 10)):  # Grain, stones, stains and light.
        grey += strength * field(rng, shape, size)
    photo = grey[..., None] * rng.uniform(0.97, 1.03, 3).astype(np.float32)
    mask = np.zeros(shape, bool)
    for _ in range(cracks):
        mask |= paint_crack(rng, photo, CLEAR_CRACKS)
    return photo.clip(0, 255).astype(np.uint8), mask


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
