"""Decoded photos and targets, kept so that one decoding serves many crops."""

from collections.abc import Callable, Hashable

import numpy as np
from cachetools import LRUCache

CACHE_BYTES = 1 << 30  # For each loader worker.
BYTES_PER_PIXEL = 4  # Three of the photo and one of the target.


class PixelCache:
    """Holds as many pixels as fit `CACHE_BYTES` together with their partners in another cache."""

    def __init__(self) -> None:
        self._arrays: LRUCache = LRUCache(CACHE_BYTES // BYTES_PER_PIXEL, getsizeof=_pixels)

    def get(self, key: Hashable, read: Callable[[], np.ndarray]) -> np.ndarray:
        """The array, read-only so that no transform can change the next sample."""
        if key not in self._arrays:
            array = read()
            array.flags.writeable = False
            self._arrays[key] = array
        return self._arrays[key]


def photos_in_cache(pixels_each: int) -> int:
    return CACHE_BYTES // BYTES_PER_PIXEL // pixels_each


def _pixels(array: np.ndarray) -> int:
    return array.shape[0] * array.shape[1]
