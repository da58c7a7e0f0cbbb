"""Any image as something to read in strips, and to write results in the same form for."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import ExifTags

from crack_mm.errors import InputError
from crack_mm.io.images import MAX_PIXELS, open_image, read_photo, upright_shape, write_image

if TYPE_CHECKING:
    from crack_mm.io.rasters import Raster

LARGE_PIXELS = 64_000_000  # A TIFF of more is never held whole, and other files one at a time.
Write = Callable[[np.ndarray], None]


class Source:
    """Opening one reads only its header, and refuses it if it is too large.

    Attributes:
        raster: Set for a TIFF that is large or georeferenced.
        tags: The text that the file carries.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.raster = _open_raster(path) if path.suffix.lower() in (".tif", ".tiff") else None
        if self.raster:
            self.shape, self.tags = self.raster.shape, self.raster.tags
        else:
            with open_image(path) as image:
                self.shape, self.tags = upright_shape(image), image.info

    @property
    def pixels(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def georeference(self) -> dict[str, Any]:
        return self.raster.georeference if self.raster else {}

    @property
    def result_suffix(self) -> str:
        return ".tif" if self.raster else ".png"

    @cached_property
    def photo(self) -> np.ndarray:
        photo = read_photo(self.path)
        self.shape = photo.shape[0], photo.shape[1]  # A PNG's header may not tell of a turn.
        return photo

    def read(self, rows: slice) -> np.ndarray:
        return self.raster.read(rows) if self.raster else self.photo[rows]

    def valid(self, rows: slice) -> np.ndarray | None:
        return self.raster.valid(rows) if self.raster else None

    @contextmanager
    def writer(self, path: Path, tags: dict[str, str]) -> Iterator[Write]:
        """Takes the (h, W) uint8 strips of an image of this size and place."""
        if self.raster:
            from crack_mm.io.rasters import raster_writer

            with raster_writer(path, self.raster, tags) as write:
                yield write
        else:
            bands: list[np.ndarray] = []
            yield bands.append
            write_image(path, np.concatenate(bands), tags)


def _open_raster(path: Path) -> "Raster | None":
    from crack_mm.io.rasters import Raster  # GDAL takes a while to import.

    raster = Raster(path)
    if raster.georeference or raster.shape[0] * raster.shape[1] > MAX_PIXELS:
        return raster
    with suppress(InputError), open_image(path) as image:  # Only Pillow turns a photo upright.
        turned = image.getexif().get(ExifTags.Base.Orientation, 1) != 1
        if turned or image.width * image.height <= LARGE_PIXELS:
            return None
    return raster
