"""Large and georeferenced TIFFs, read and written in strips."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from crack_mm.errors import InputError
from crack_mm.io.files import atomic_path
from crack_mm.io.images import to_8_bits
from crack_mm.ops.bitmask import row_bands

MAX_PIXELS = 10_000_000_000
MAX_WIDTH = 250_000  # A row of tiles is held at once.
CACHE_BYTES = 128 << 20  # GDAL's own default is a share of all memory.
_RGB = (ColorInterp.red, ColorInterp.green, ColorInterp.blue)

warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)


class Raster:
    """A TIFF's header. Each read opens the file anew, so that GDAL keeps nothing of it.

    Attributes:
        georeference: What `rasterio.open` needs to put another file in the same place.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as file:
            self.shape: tuple[int, int] = file.shape
            self.tags = file.tags()
            self.georeference = _georeference(file)
            self._kinds = file.colorinterp
            self._deep = file.dtypes[0] != "uint8"
            self._has_gaps = file.mask_flag_enums[0] != [MaskFlags.all_valid]
            self._palette = file.colormap(1) if self._kinds[0] == ColorInterp.palette else None
        if self.shape[0] * self.shape[1] > MAX_PIXELS or self.shape[1] > MAX_WIDTH:
            raise InputError(
                f"{path} is {self.shape[1]}x{self.shape[0]}. The limits are {MAX_WIDTH:,} px "
                f"across and {MAX_PIXELS // 10**9} gigapixels. Cut it into smaller images."
            )

    def read(self, rows: slice) -> np.ndarray:
        """(h, W, 3) uint8 RGB, by the rules of `read_photo`."""
        values = self._values(rows)
        if self._palette:
            return np.array(list(self._palette.values()), np.uint8)[:, :3][values[..., 0]]
        pixels = to_8_bits(values, self._peak) if self._deep else values
        return pixels if pixels.shape[2] == 3 else pixels.repeat(3, axis=2)

    def valid(self, rows: slice) -> np.ndarray | None:
        """Where there is data, or None if there is everywhere."""
        if not self._has_gaps:
            return None
        with self._open() as file:
            window = self._window(rows)
            # One band at the no-data value is only a deep colour; all of them are a gap.
            valid = file.read_masks(self._bands, window=window).any(axis=0)
        return None if valid.all() else valid

    @property
    def _bands(self) -> list[int]:
        if set(_RGB) <= set(self._kinds):
            return [self._kinds.index(colour) + 1 for colour in _RGB]
        return [1, 2, 3] if len(self._kinds) >= 3 else [1]

    @cached_property
    def _peak(self) -> float:
        """Of the whole file, so that every strip gets the same brightness."""
        peak = 0.0
        for rows in row_bands(self.shape):
            values, valid = self._values(rows), self.valid(rows)
            known = values if valid is None else values[valid]
            peak = max(peak, float(known.max(initial=0, where=np.isfinite(known))))
        return peak

    def _values(self, rows: slice) -> np.ndarray:
        with self._open() as file:
            shape = rows.stop - rows.start, self.shape[1], len(self._bands)
            values = np.empty(shape, file.dtypes[0])
            file.read(self._bands, window=self._window(rows), out=values.transpose(2, 0, 1))
        return values

    def _window(self, rows: slice) -> Window:
        return Window.from_slices(rows, (0, self.shape[1]))

    @contextmanager
    def _open(self) -> Iterator[Any]:
        try:  # Naming the driver keeps GDAL from taking the file for a list of other sources.
            with (
                rasterio.Env(GDAL_CACHEMAX=CACHE_BYTES),
                rasterio.open(self.path.absolute(), driver="GTiff") as file,
            ):
                yield file
        except (RasterioError, UnicodeError) as error:
            reason = error.__cause__ or error
            raise InputError(
                f"{self.path} cannot be read ({reason}). Replace or remove it."
            ) from error


def _georeference(file: Any) -> dict[str, Any]:
    if file.crs or not file.transform.is_identity:
        return dict(crs=file.crs, transform=file.transform)
    points, crs = file.gcps
    return dict(gcps=points, crs=crs) if points else {}


@contextmanager
def raster_writer(
    path: Path, like: Raster, tags: dict[str, str]
) -> Iterator[Callable[[np.ndarray], None]]:
    """Gives a function that takes (h, W) uint8 strips from the top down."""
    layout = dict(driver="GTiff", count=1, dtype="uint8", height=like.shape[0], width=like.shape[1])
    storage = dict(tiled=True, compress="deflate", zlevel=1, bigtiff="if_safer")
    top = 0

    def write(band: np.ndarray) -> None:
        nonlocal top
        file.write(band, 1, window=Window(0, top, band.shape[1], len(band)))
        top += len(band)

    with (
        atomic_path(path) as partial,
        rasterio.Env(GDAL_CACHEMAX=CACHE_BYTES),
        rasterio.open(partial.absolute(), "w", **layout, **storage, **like.georeference) as file,
    ):
        file.update_tags(**tags)
        yield write
