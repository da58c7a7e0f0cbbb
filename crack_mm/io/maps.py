"""Probability maps on disk."""

from pathlib import Path

import numpy as np

from crack_mm.errors import InputError
from crack_mm.io.formats import is_image
from crack_mm.io.images import write_image
from crack_mm.io.samples import MAX_PIXELS
from crack_mm.io.sources import Source

MAP_TAG = "crack_mm_probabilities"  # Keeps a map from being taken for a mask.


def is_map_file(path: Path) -> bool:
    return is_image(path) or path.suffix.lower() == ".npy"


def to_bytes(probability: np.ndarray) -> np.ndarray:
    return np.rint(probability * 255).astype(np.uint8)


def write_map(path: Path, probability: np.ndarray) -> None:
    write_image(path, to_bytes(probability), {MAP_TAG: "true"})


def read_map(path: Path) -> np.ndarray:
    """A (H, W) map: uint8 or uint16 over the type's whole range, or floats from 0 to 1."""
    scores = _read_array(path) if path.suffix.lower() == ".npy" else _read_image(path)
    while scores.ndim > 2 and 1 in (scores.shape[0], scores.shape[-1]):
        scores = scores[0] if scores.shape[0] == 1 else scores[..., 0]
    if scores.ndim != 2 or not scores.size:
        raise InputError(f"{path} has the shape {scores.shape}. Save the crack's channel alone.")
    if scores.dtype.kind not in "biuf":
        raise InputError(f"{path} holds {scores.dtype} values. Save probabilities.")
    if scores.dtype.kind == "u" and scores.itemsize <= 2:
        return scores.astype(scores.dtype.newbyteorder("="), copy=False)
    low, high = scores.min(), scores.max()
    if not (np.isfinite(low) and np.isfinite(high)):
        raise InputError(f"{path} holds values that are not finite.")
    if low < 0 or high > 1:
        raise InputError(f"{path} runs from {low:g} to {high:g}. Save probabilities from 0 to 1.")
    return np.asarray(scores, scores.dtype if scores.dtype.kind == "f" else np.float32)


def _read_array(path: Path) -> np.ndarray:
    try:
        array = np.load(path, mmap_mode="r")
        if array.size > MAX_PIXELS:
            raise ValueError(f"it has over {MAX_PIXELS // 10**6} million values")
    except (AttributeError, OSError, ValueError, EOFError) as error:
        raise InputError(f"{path} cannot be read as an array ({error}).") from error
    return array


def _read_image(path: Path) -> np.ndarray:
    samples = Source(path).whole()
    colour, alpha = samples.colour, samples.alpha
    if colour.shape[2] > 1 and (colour != colour[..., :1]).any():
        raise InputError(f"{path} has colours. Save the map as plain grey.")
    if alpha is not None and alpha.min() < max(alpha.max(), 255):
        raise InputError(f"{path} has transparency. Save the map as plain grey.")
    return np.ascontiguousarray(colour[..., 0])
