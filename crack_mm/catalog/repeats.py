"""Finding the same picture in two splits, also after it was resized or saved again."""

from collections.abc import Sequence

import numpy as np

MIN_CORRELATION = 0.9  # In DeepCrack-DB, the one repeat has 0.99 and no other pair reaches 0.35.
_CHUNK = 512


def find_repeats(
    first: Sequence[np.ndarray], second: Sequence[np.ndarray]
) -> list[tuple[int, int]]:
    """For each thumbnail of `second` that repeats one of `first`, their two positions."""
    if not first or not second:
        return []
    known, others = _fingerprints(first), _fingerprints(second)
    repeats: list[tuple[int, int]] = []
    for start in range(0, len(others), _CHUNK):
        likeness = others[start : start + _CHUNK] @ known.T
        rows = np.flatnonzero(likeness.max(1) >= MIN_CORRELATION)
        repeats += zip(likeness[rows].argmax(1).tolist(), (start + rows).tolist(), strict=True)
    return repeats


def _fingerprints(thumbnails: Sequence[np.ndarray]) -> np.ndarray:
    """Unit vectors of the Laplacian, since different photos of one road share their lighting."""
    t = np.array(thumbnails, np.float32)
    detail = (
        4 * t[:, 1:-1, 1:-1] - t[:, :-2, 1:-1] - t[:, 2:, 1:-1] - t[:, 1:-1, :-2] - t[:, 1:-1, 2:]
    )
    detail = detail.reshape(len(t), -1)
    return detail / np.linalg.norm(detail, axis=1, keepdims=True).clip(min=1e-6)
