"""The formats that Pillow decodes: all but TIFF, JPEG 2000 and 16-bit colour."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path

from PIL import Image, features

from crack_mm.errors import InputError
from crack_mm.io import jpeg
from crack_mm.io.exif import Exif, exif_of_image
from crack_mm.io.samples import MAX_PIXELS, Header, Samples

# Pillow's own limit is below a 200-megapixel phone photo. `PillowFile` holds ours.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "BMP", "GIF", "PPM")


class PillowFile:
    """`deep_colour` is the format's name if Pillow would cut 16 bits a channel to 8."""

    def __init__(self, path: Path, kind: str | None) -> None:
        self.path = path
        if kind == "HEIC":
            _register_heic(path)
        if kind == "AVIF" and not features.check("avif"):
            raise InputError(
                f"{path} is AVIF, which this build of Pillow cannot read. Install PyPI's: "
                "pip install --force-reinstall pillow"
            )
        with self._open() as image:
            self.exif: Exif = exif_of_image(image)
            tags = {str(name): value for name, value in image.info.items()}
            self.header = Header((image.height, image.width), tags)
            self.deep_colour = image.format if _has_deep_colour(image) else None
            self.header.pictures = _count_pictures(image)

    def samples(self, least_side: int | None = None) -> Samples:
        """With `least_side`, a JPEG decodes several times faster, to no less than that size."""
        with self._open() as image:
            if least_side:
                image.draft(None, (least_side, least_side))
            try:
                image.load()
            except OSError:
                if image.format not in ("JPEG", "MPO"):
                    raise
                return Samples.of_image(self._without_its_end("progressive" in image.info))
            if image.format == "PNG":  # Its notes may come after its pixels.
                self.exif = exif_of_image(image)
            return Samples.of_image(image)

    def _without_its_end(self, progressive: bool) -> Image.Image:
        """Some phones end a JPEG badly. It has all its pixels if what follows changes none."""
        coded = jpeg.without_trailer(self.path.read_bytes(), progressive)
        first, second = (Image.open(BytesIO(coded + pad * 64 + jpeg.END)) for pad in (b"\0", b"U"))
        if first.tobytes() != second.tobytes():
            raise OSError("it is cut short")
        return first

    @contextmanager
    def _open(self) -> Iterator[Image.Image]:
        too_large = InputError(
            f"{self.path} has over {MAX_PIXELS // 10**6} megapixels. Cut it into smaller images."
        )
        Image.init()
        try:
            with Image.open(self.path, formats=[f for f in FORMATS if f in Image.OPEN]) as image:
                if image.width * image.height > MAX_PIXELS:
                    raise too_large
                yield image
        except InputError:
            raise
        except Image.DecompressionBombError as error:
            raise too_large from error
        except Exception as error:  # A damaged file raises almost anything.
            raise InputError(
                f"{self.path} cannot be read ({error}). Replace or remove it."
            ) from error


def _register_heic(path: Path) -> None:
    with suppress(ImportError):
        from pillow_heif import register_heif_opener

        return register_heif_opener()
    raise InputError(f"{path} is HEIC, which needs the `heic` extra: pip install '.[heic]'")


def _has_deep_colour(image: Image.Image) -> bool:
    if image.mode not in ("RGB", "RGBA") or image.format not in ("PNG", "PPM"):
        return False
    return bool(re.search(r";16B|'RGB', \d{4}", str(getattr(image, "tile", ""))))


def _count_pictures(image: Image.Image) -> int:
    """Cameras add smaller frames to a JPEG, such as previews and depth maps. They do not count."""
    if image.format != "MPO":
        return getattr(image, "n_frames", 1)
    size, count = image.size, 1
    with suppress(Exception):  # An editor may drop the frames and keep their list.
        for frame in range(1, getattr(image, "n_frames", 1)):
            image.seek(frame)
            count += image.size == size and image.mode != "L"
    return count
