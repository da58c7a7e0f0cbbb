"""The one way to read a mask file: to the values that it shows, whatever its colour mode.

A value is a grey level or class number, `COLOUR + 0xRRGGBB`, or `TRANSPARENT`. What the values
mean is decided once for a whole data set, in `encoding`.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import ImageColor

from crack_mm.errors import InputError
from crack_mm.io.formats import is_image
from crack_mm.io.samples import Samples
from crack_mm.io.sources import Source
from crack_mm.ops.bitmask import row_bands

COLOUR = 1 << 24
TRANSPARENT = 1 << 25
CFD_CRACK = 2  # 3 and 4 are sound pavement that cracks enclose.


def is_mask_file(path: Path) -> bool:
    return is_image(path) or path.suffix.lower() == ".mat"


def read_mask_values(path: Path) -> np.ndarray:
    """(H, W) values, turned as a viewer shows the file; uint8 where they are plain grey."""
    if path.suffix.lower() == ".mat":
        return _read_cfd(path)
    source = Source(path)
    return mask_values(source.whole(), source.path, source.header.no_data)


def mask_strips(source: Source) -> Iterator[np.ndarray]:
    """The values from the top down, for a mask of any size."""
    if not source.in_strips:
        yield mask_values(source.whole(), source.path, source.header.no_data)
        return
    for rows in row_bands(source.shape):
        yield mask_values(source.strip(rows), source.path, source.header.no_data)


def mask_values(samples: Samples, path: Path, no_data: float | None = None) -> np.ndarray:
    colour, alpha = samples.colour, samples.alpha
    if no_data not in (None, 0, 255):
        colour = np.where(colour == no_data, 0, colour).astype(colour.dtype)
    if colour.dtype != np.uint8:
        colour = _from_deep(colour, path)
    values = np.ascontiguousarray(colour[..., 0])
    if colour.shape[2] == 3:
        coloured = (colour[..., 0] != colour[..., 1]) | (colour[..., 1] != colour[..., 2])
        if coloured.any():
            red, green, blue = colour[coloured].astype(np.int32).T
            values = values.astype(np.int32)
            values[coloured] = COLOUR | red << 16 | green << 8 | blue
    if alpha is not None and (clear := alpha <= max(alpha.max(), 1) / 2).any():
        values = np.where(clear, np.int32(TRANSPARENT), values)
    return values


def _read_cfd(path: Path) -> np.ndarray:
    from scipy.io import loadmat  # Slow to import, and only CFD needs it.

    try:
        segments = loadmat(path)["groundTruth"]["Segmentation"][0, 0]
    except Exception as error:  # A damaged file raises almost anything.
        raise InputError(f"{path} holds no CFD label ({error!r}). Replace it.") from error
    return np.ascontiguousarray(segments == CFD_CRACK, np.uint8) * 255


def _from_deep(pixels: np.ndarray, path: Path) -> np.ndarray:
    """Brings full-range 16-bit and 0 to 1 float masks to 8 bits; class numbers stay."""
    pixels = np.nan_to_num(pixels, posinf=0, neginf=0).clip(0, None)
    if pixels.dtype.kind == "f":
        if (pixels != np.rint(pixels)).any():
            raise not_a_mask(path)
        pixels = pixels * 255 if pixels.max() <= 1 else pixels
    elif pixels.max() > 32767:
        pixels = pixels // 256
    return pixels.clip(0, COLOUR - 1).astype(np.int32)


def not_a_mask(path: Path) -> InputError:
    return InputError(
        f"{path} has the shades of a photo or of probabilities, and is not a mask. Give one with "
        "a value for cracks and another for the rest."
    )


def colour_value(red: int, green: int, blue: int) -> int:
    return red if red == green == blue else COLOUR | red << 16 | green << 8 | blue


def brightness(values: np.ndarray) -> np.ndarray:
    """The luma of mask values; transparent counts as black."""
    if values.dtype == np.uint8:
        return values
    luma = (299 * (values >> 16 & 255) + 587 * (values >> 8 & 255) + 114 * (values & 255)) // 1000
    return np.where(values >= COLOUR, luma, values)


def format_value(value: int) -> str:
    """A value as users write it in a setting: `255`, `'#ff0000'` or `'transparent'`."""
    if value == TRANSPARENT:
        return "'transparent'"
    return f"'#{value - COLOUR:06x}'" if value >= COLOUR else str(value)


def parse_value(setting: int | str) -> int:
    if str(setting).isdecimal():
        return int(setting)
    if setting == "transparent":
        return TRANSPARENT
    try:
        red, green, blue = ImageColor.getrgb(str(setting))[:3]
    except ValueError as error:
        raise InputError(
            f"{setting!r} is no mask value. Give a number such as 1 or a colour such as '#ff0000'."
        ) from error
    return colour_value(red, green, blue)
