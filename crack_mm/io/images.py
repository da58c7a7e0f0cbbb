"""The one way to open an image file, and the one way to read a photo."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, PngImagePlugin

from crack_mm.errors import InputError
from crack_mm.io.files import atomic_path

HEIC_SUFFIXES = {".heic", ".heif"}
IMAGE_SUFFIXES = {
    *(".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"),
    *HEIC_SUFFIXES,
}
MAX_PIXELS = 250_000_000
BIT_DEPTHS = (8, 10, 12, 14, 16)

# Pillow's own limit is below a 200-megapixel phone photo; `open_image` holds ours.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS


def is_image(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    """The undecoded image. A decoding fault within the block becomes an error naming the file."""
    if path.suffix.lower() in HEIC_SUFFIXES:
        _register_heic(path)
    too_large = f"{path} has over {MAX_PIXELS // 10**6} megapixels. Cut it into smaller images."
    try:
        with Image.open(path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise InputError(too_large)
            yield image
    except Image.DecompressionBombError as error:
        raise InputError(too_large) from error
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise InputError(f"{path} cannot be read ({error}). Replace or remove it.") from error


def _register_heic(path: Path) -> None:
    with suppress(ImportError):
        from pillow_heif import register_heif_opener

        return register_heif_opener()
    raise InputError(f"{path} is HEIC, which needs the `heic` extra: pip install '.[heic]'")


def read_photo(path: Path) -> np.ndarray:
    """(H, W, 3) uint8 RGB, turned as a viewer shows it."""
    with open_image(path) as image:
        return _decode(image, path)


def as_photo(image: str | os.PathLike | np.ndarray) -> np.ndarray:
    """`read_photo` of a path. An array, grey, RGB or RGBA, follows the same rules."""
    if isinstance(image, str | os.PathLike):
        return read_photo(Path(image).expanduser())
    if isinstance(image, Image.Image):
        return as_photo(np.asarray(image if image.mode[0] in "IF" else image.convert("RGB")))
    pixels = np.asarray(image)
    pixels = pixels[..., None] if pixels.ndim == 2 else pixels
    if pixels.ndim != 3 or pixels.shape[2] > 4 or not pixels.size or pixels.dtype.kind not in "uif":
        raise InputError(
            f"An array of shape {np.shape(image)} and type {pixels.dtype} is no photo. Give "
            "numbers as (height, width) or (height, width, channels), with colours in RGB order."
        )
    pixels = pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., :1].repeat(3, axis=2)
    return pixels if pixels.dtype == np.uint8 else to_8_bits(pixels)


def read_preview(path: Path, side: int) -> tuple[np.ndarray, tuple[int, int]]:
    """The photo with at least `side` pixels each way if it has them, and its full (H, W).

    A JPEG decodes several times faster this way, and a truncated one is still noticed.
    """
    with open_image(path) as image:
        shape = upright_shape(image)
        shrunk = image.draft(None, (side, side))
        photo = _decode(image, path)
        return photo, shape if shrunk else (photo.shape[0], photo.shape[1])


def upright_shape(image: Image.Image) -> tuple[int, int]:
    """An undecoded image's (H, W) as a viewer shows it, unless a PNG has EXIF data at its end."""
    # Pillow turns a TIFF's size itself, and would decode a whole PNG to look for that data.
    exif = Image.Image.getexif(image) if image.format == "PNG" else image.getexif()
    sideways = image.format != "TIFF" and exif.get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
    return image.size if sideways else (image.height, image.width)


def has_deep_colour(image: Image.Image) -> bool:
    """Whether an undecoded colour image has 16 bits in each channel."""
    return image.mode in ("RGB", "RGBA") and bool(
        re.search(";16[BLN]", str(getattr(image, "tile", "")))
    )


def _decode(image: Image.Image, path: Path) -> np.ndarray:
    deep_colour = has_deep_colour(image)
    ImageOps.exif_transpose(image, in_place=True)
    if deep_colour:  # Pillow keeps only the high byte of these, which is all but black at 12 bits.
        pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR)
        return to_8_bits(pixels[..., ::-1])
    if image.mode.startswith(("I", "F")):
        return cv2.cvtColor(to_8_bits(np.asarray(image)), cv2.COLOR_GRAY2RGB)
    return np.array(image if image.mode == "RGB" else image.convert("RGB"))


def to_8_bits(pixels: np.ndarray, peak: float | None = None) -> np.ndarray:
    """Scales by the smallest usual bit depth that holds `peak`, or else the brightest pixel."""
    values = np.nan_to_num(pixels.astype(np.float32), posinf=0).clip(min=0)
    peak = float(values.max()) if peak is None else peak
    unit = [1.0] if pixels.dtype.kind == "f" else []
    white = next((w for w in (*unit, *(2**bits - 1 for bits in BIT_DEPTHS)) if peak <= w), peak)
    return np.ascontiguousarray(np.rint(values * (255 / white)), np.uint8)


def write_image(path: Path, pixels: np.ndarray, tags: dict[str, str] | None = None) -> None:
    """Saves (H, W) or (H, W, 3) uint8 pixels; a boolean mask becomes 0 and 255."""
    pixels = pixels.astype(np.uint8) * 255 if pixels.dtype == bool else pixels
    text = PngImagePlugin.PngInfo()
    for key, value in (tags or {}).items():
        text.add_text(key, value)
    with atomic_path(path) as partial:
        Image.fromarray(pixels).save(partial, compress_level=1, quality=92, pnginfo=text)
