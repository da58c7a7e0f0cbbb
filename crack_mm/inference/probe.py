"""Checking that two forms of a model give the same answer."""

import numpy as np

from crack_mm.synthetic.pavement import cracked_pavement

# The largest differences in probability, apart from one pixel in a thousand.
FULL_PRECISION = 0.002
HALF_PRECISION = 0.04


def probe_photo() -> np.ndarray:
    """Cracked pavement of a size that is no multiple of any stride."""
    return cracked_pavement(np.random.default_rng(0), (171, 235))[0]


def agree(first: np.ndarray, second: np.ndarray, tolerance: float) -> bool:
    return first.shape == second.shape and np.quantile(abs(first - second), 0.999) <= tolerance
