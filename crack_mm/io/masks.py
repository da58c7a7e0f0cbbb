"""The one way to read a mask file: to the values that it shows, whatever its colour mode.

A value is a grey level or class number, `COLOUR + 0xRRGGBB`, or `TRANSPARENT`. What the values
mean is decided once for a whole data set, in `encoding`.
"""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageOps

from crack_mm.errors import InputError
from crack_mm.io.images import is_image, open_image

COLOUR = 1 << 24
TRANSPARENT = 1 << 25
CFD_CRACK = 2  # 3 and 4 are sound pavement that cracks enclose.


def is_mask_file(path: Path) -> bool:
    return is_image(path) or path.suffix.lower() == ".mat"


def read_mask_values(path: Path) -> np.ndarray:
    """(H, W) values, turned as a viewer shows the file; uint8 where they are plain grey."""
    if path.suffix.lower() == ".mat":
        return _read_cfd(path)
    with open_image(path) as image:
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith(("I", "F")):
            return _from_deep(np.asarray(image))
        if image.mode in ("1", "L") and not image.has_transparency_data:
            return np.asarray(image if image.mode == "L" else image.convert("L"))
        return from_colour(image)


def _read_cfd(path: Path) -> np.ndarray:
    from scipy.io import loadmat  # Slow to import, and only CFD needs it.

    try:
        segments = loadmat(path)["groundTruth"]["Segmentation"][0, 0]
    except Exception as error:  # A damaged file raises almost anything.
        raise InputError(f"{path} holds no CFD label ({error!r}). Replace it.") from error
    return np.ascontiguousarray(segments == CFD_CRACK, np.uint8) * 255


def _from_deep(pixels: np.ndarray) -> np.ndarray:
    """Brings full-range 16-bit and 0 to 1 float masks to 8 bits; class numbers stay."""
    if pixels.dtype.kind == "f" and pixels.max() <= 1:
        pixels = np.rint(pixels * 255)
    elif pixels.max() > 32767:
        pixels = pixels // 256
    return pixels.astype(np.int32)


def from_colour(image: Image.Image) -> np.ndarray:
    red, green, blue, alpha = cv2.split(np.asarray(image.convert("RGBA")))
    coloured, clear = (red != green) | (green != blue), alpha < 128
    if not (coloured.any() or clear.any()):
        return red
    values = red.astype(np.int32)
    r, g, b = (channel[coloured].astype(np.int32) for channel in (red, green, blue))
    values[coloured] = COLOUR | r << 16 | g << 8 | b
    values[clear] = TRANSPARENT
    return values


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
    return red if red == green == blue else COLOUR | red << 16 | green << 8 | blue


@dataclass(frozen=True)
class MaskSurvey:
    """What one mask holds.

    Attributes:
        counts: Pixels of each value.
        flat: Pixels of each value whose eight neighbours are the same. Classes have such
            interiors and blurred edges do not. Left empty for a mask of two values.
    """

    shape: tuple[int, int]
    counts: dict[int, int]
    flat: dict[int, int]
    lossy: bool


def survey_mask(path: Path) -> MaskSurvey:
    values = read_mask_values(path)
    counts = count_values(values)
    flat = {}
    if len(counts) > 2:
        levels = values if values.dtype == np.uint8 else values.astype(np.float64)
        flat = count_values(values[cv2.morphologyEx(levels, cv2.MORPH_GRADIENT, None) == 0])
    lossy = path.suffix.lower() in (".jpg", ".jpeg", ".jfif")
    return MaskSurvey((values.shape[0], values.shape[1]), counts, flat, lossy)


def count_values(values: np.ndarray) -> dict[int, int]:
    """Sorts only what differs from the first pixel, which is nearly always background."""
    if not values.size:
        return {}
    first = values.flat[0]
    others = values[values != first]
    found, counts = np.unique(others, return_counts=True)
    return {int(first): values.size - others.size} | dict(
        zip(found.tolist(), counts.tolist(), strict=True)
    )
