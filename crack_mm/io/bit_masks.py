"""Masks of any size, between files or arrays and one bit a pixel."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from crack_mm.errors import InputError
from crack_mm.io.encoding import MaskEncoding, decide_encoding
from crack_mm.io.images import strip_writer
from crack_mm.io.mask_values import MaskSurvey
from crack_mm.io.masks import mask_strips, mask_values
from crack_mm.io.samples import Samples
from crack_mm.io.sources import Source
from crack_mm.ops import CRACK
from crack_mm.ops.bitmask import BitMask, row_bands

CENTRELINE_TAG = "crack_mm_centrelines"  # Marks a mask whose widths mean nothing.


def read_bits(source: Source, encoding: MaskEncoding) -> BitMask:
    if not source.in_strips:  # Only decoding a PNG shows whether it is turned.
        return BitMask.of(encoding.target(next(mask_strips(source))) == CRACK)
    mask = BitMask(source.shape)
    for values in mask_strips(source):
        mask.append(encoding.target(values) == CRACK)
    return mask


def mask_of_array(array: np.ndarray, crack: Sequence[int | str] = ()) -> BitMask:
    """True or 1 is crack. Other values follow the rules for files."""
    has_channels = array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)
    if not has_channels or not array.size or array.dtype.kind not in "buif":
        raise InputError(
            f"An array of shape {array.shape} and type {array.dtype} is not a mask. Give one of "
            "(height, width) that is True on cracks."
        )
    if array.ndim == 2 and not crack and (array.dtype == bool or (array == (array > 0)).all()):
        return BitMask.of(array > 0)
    name = Path("The array")
    values = mask_values(Samples.of_array(array), name)
    survey = MaskSurvey(name, (array.shape[0], array.shape[1]))
    survey.add(values)
    return BitMask.of(decide_encoding([survey], crack).target(values) == CRACK)


def write_bits(path: Path, mask: BitMask, georeference: dict[str, Any], centrelines: bool) -> None:
    tags = {CENTRELINE_TAG: "true"} if centrelines else {}
    with strip_writer(path, mask.shape, georeference, tags) as write:
        for rows in row_bands(mask.shape):
            write(mask[rows].view(np.uint8) * np.uint8(255))
