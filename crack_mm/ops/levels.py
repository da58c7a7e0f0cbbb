"""Bringing deep and floating-point samples to 8 bits."""

import numpy as np

BIT_DEPTHS = (8, 10, 12, 14, 16)
OUTLIERS = 1  # The percentage of pixels, such as glints and hot ones, that may be over white.
LEAST_8_BIT_PEAK = 32  # Floats that stay below this are no 8-bit levels.


def white_level(pixels: np.ndarray) -> float:
    """The value that stands for white among the (K, C) pixels that have data."""
    brightest = pixels.max(axis=1)
    if pixels.dtype.kind != "f":  # A white margin may be at the top of the type, not of the data.
        brightest = brightest[brightest < np.iinfo(pixels.dtype).max]
    brightest = brightest[brightest > 0]
    if not brightest.size:
        return float(pixels.max(initial=1))
    peak = float(np.percentile(brightest, 100 - OUTLIERS, method="lower"))
    if pixels.dtype.kind == "f" and peak < LEAST_8_BIT_PEAK:
        return max(peak, 1.0)
    return next((2**bits - 1 for bits in BIT_DEPTHS if peak < 2**bits), peak)


def to_8_bits(samples: np.ndarray, white: float) -> np.ndarray:
    values = np.nan_to_num(samples.clip(0, None).astype(np.float32), posinf=0).clip(max=white)
    return np.rint(values * np.float32(255 / white)).astype(np.uint8)
