"""The one way to open a picture: photo, mask or map, in any format and of any size."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crack_mm.errors import InputError
from crack_mm.io import jpeg
from crack_mm.io.exif import Exif, exif_of_tiff
from crack_mm.io.files import file_digest
from crack_mm.io.formats import RAW_SUFFIXES, format_of
from crack_mm.io.pillow_files import PillowFile
from crack_mm.io.samples import MAX_PIXELS, Samples
from crack_mm.io.sidecars import find_sidecars, with_sidecars

if TYPE_CHECKING:
    from crack_mm.io.rasters import Raster

LARGE_PIXELS = 64_000_000  # A TIFF of more is never held whole, and other files one at a time.


class Source:
    """Opening one reads only its header, and refuses it if it is too large.

    Attributes:
        in_strips: Whether it is a large or georeferenced file that is never decoded whole.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.format = _format(path)
        self._file: PillowFile | Raster
        if self.format in ("TIFF", "JPEG 2000"):
            self._file = _raster(path, self.format)
            self.exif = exif_of_tiff(path) if self.format == "TIFF" else Exif()
        else:
            self._file = file = PillowFile(path, self.format)
            self.exif = file.exif
            if file.deep_colour:
                self._file = _raster(path, file.deep_colour)
        self.header = self._file.header
        self.georeference = self._find_georeference()
        is_large = bool(self.georeference) or self.pixels > LARGE_PIXELS
        self.in_strips = is_large and self.format in ("TIFF", "JPEG 2000") and self.orientation == 1
        if self.orientation != 1 and getattr(self._file, "converted", False):
            raise InputError(f"{path} is a turned TIFF that is not RGB. Save it as RGB.")

    @property
    def orientation(self) -> int:
        """A map's coordinates belong to the pixels as they are stored."""
        return 1 if self.georeference else self.exif.orientation

    @property
    def shape(self) -> tuple[int, int]:
        """(H, W) as a viewer shows it. A PNG may tell of a turn only once it is decoded."""
        return self.header.shape[::-1] if self.orientation >= 5 else self.header.shape

    @property
    def pixels(self) -> int:
        return self.header.shape[0] * self.header.shape[1]

    def whole(self, least_side: int | None = None) -> Samples:
        """Upright. With `least_side`, a JPEG may come smaller, and much sooner."""
        if isinstance(self._file, PillowFile):
            samples = self._file.samples(least_side)
            self.exif = self._file.exif
        elif self.pixels > MAX_PIXELS:
            raise InputError(
                f"{self.path} has over {MAX_PIXELS // 10**6} megapixels, which is too many to "
                "hold at once. Cut it into smaller images."
            )
        else:
            samples = self.strip(slice(0, self.header.shape[0]))
        return samples if self.orientation == 1 else samples.upright(self.orientation)

    def strip(self, rows: slice) -> Samples:
        """Of a source that is `in_strips`."""
        assert not isinstance(self._file, PillowFile)
        return self._file.samples(slice(*rows.indices(self.header.shape[0])[:2]))

    def digest(self) -> str:
        """Tells pictures apart by their content. A JPEG keeps it when it is tagged or rated."""
        if self.format != "JPEG":
            return file_digest(self.path)
        digest = hashlib.sha256(bytes([self.orientation]))
        for part in jpeg.picture_parts(self.path.read_bytes()):
            digest.update(part)
        return digest.hexdigest()

    def _find_georeference(self) -> dict[str, Any]:
        sidecars, own = find_sidecars(self.path), self.header.georeference
        if "aux" in sidecars and not own and self.format in ("JPEG", "PNG"):
            own = _raster(self.path, self.format).header.georeference
        return with_sidecars(own, sidecars)


def _format(path: Path) -> str | None:
    if path.suffix.lower() in RAW_SUFFIXES:
        raise InputError(f"{path} is a camera's raw file. Develop it as JPEG or TIFF.")
    try:
        return format_of(path)
    except OSError as error:
        raise InputError(
            f"{path} cannot be read ({error.strerror}). Replace or remove it."
        ) from error


def _raster(path: Path, kind: str) -> "Raster":
    from crack_mm.io.rasters import Raster  # GDAL takes a while to import.

    return Raster(path, kind)
