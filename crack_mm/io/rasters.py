"""The formats that GDAL decodes, which are read and written in strips."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import rasterio
from rasterio._err import CPLE_BaseError
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import CRSError, NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from crack_mm.errors import InputError
from crack_mm.io.files import atomic_path
from crack_mm.io.samples import Header, Samples

MAX_PIXELS = 10_000_000_000
MAX_WIDTH = 250_000  # A row of tiles is held at once.
CACHE_BYTES = 128 << 20  # GDAL's own default is a share of all memory.
SIDECAR = ".aux.xml"  # GDAL keeps here what a format cannot hold, such as an unusual projection.
DRIVERS = {"TIFF": "GTiff", "JPEG 2000": "JP2OpenJPEG", "PPM": "PNM", "PNG": "PNG", "JPEG": "JPEG"}
_RGB = (ColorInterp.red, ColorInterp.green, ColorInterp.blue)

warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)


class Raster:
    """Each read opens the file anew, so that GDAL keeps nothing of it.

    Attributes:
        converted: Whether GDAL makes RGB of another colour space, and turns it in its own way.
    """

    def __init__(self, path: Path, kind: str) -> None:
        self.path, self._driver = path, DRIVERS[kind]
        with self._open() as file:
            structure = file.tags(ns="IMAGE_STRUCTURE")
            self.converted = structure.get("SOURCE_COLOR_SPACE") in ("CMYK", "CIELAB")
            self._inverted = "MINISWHITE" in structure
            self._bands, self._alpha = _colour_and_alpha(file.colorinterp)
            self._spare = file.count if not self._alpha and file.count in (2, 4) else None
            self._has_mask = file.mask_flag_enums[0] == [MaskFlags.per_dataset]
            self._palette = _palette(file, self._inverted)
            no_data = None if self._palette is not None or self._inverted else file.nodata
            pictures = max(1, len(file.subdatasets))
            self.header = Header(file.shape, file.tags(), pictures, no_data, _georeference(file))
            is_complex = "complex" in file.dtypes[0]
        height, width = self.header.shape
        if is_complex:
            raise InputError(f"{path} holds complex numbers, and is not a photo. Remove it.")
        if height * width > MAX_PIXELS or width > MAX_WIDTH:
            raise InputError(
                f"{path} is {width}x{height}. The limits are {MAX_WIDTH:,} px "
                f"across and {MAX_PIXELS // 10**9} gigapixels. Cut it into smaller images."
            )

    def samples(self, rows: slice) -> Samples:
        window = Window.from_slices(rows, (0, self.header.shape[1]))
        with self._open() as file:
            self._decide_on_spare_band(file)
            colour = np.empty((window.height, window.width, len(self._bands)), file.dtypes[0])
            file.read(self._bands, window=window, out=colour.transpose(2, 0, 1))
            # GDAL's own mask would pass over alpha in most layouts, and take in the no-data value.
            alpha = file.read(self._alpha, window=window) if self._alpha else None
            if self._has_mask:
                mask = file.read_masks(1, window=window)
                alpha = mask if alpha is None else alpha * (mask > 0)
        if self._palette is not None:
            looked_up = Samples.of_array(self._palette[colour[..., 0]])
            return Samples(looked_up.colour, looked_up.alpha if alpha is None else alpha)
        if self._inverted:
            colour = (1 if colour.dtype.kind == "f" else np.iinfo(colour.dtype).max) - colour
        return Samples(colour, alpha)

    def _decide_on_spare_band(self, file: Any) -> None:
        """An unnamed band after the colours is alpha if it is only on or off. Infrared is not."""
        if band := self._spare:
            sample = file.read(band, out_shape=tuple(min(side, 512) for side in file.shape))
            if sample.max() > 0 and np.isin(sample, (0, sample.max())).all():
                self._alpha = band
            self._spare = None

    @contextmanager
    def _open(self) -> Iterator[Any]:
        try:  # Naming the driver keeps GDAL from taking the file for a list of other sources.
            with (
                rasterio.Env(GDAL_CACHEMAX=CACHE_BYTES),
                _name_for_gdal(self.path) as name,
                rasterio.open(name, driver=self._driver) as file,
            ):
                yield file
        except (RasterioError, CRSError, CPLE_BaseError, UnicodeError) as error:
            reason = error.__cause__ or error
            raise InputError(
                f"{self.path} cannot be read ({reason}). Replace or remove it."
            ) from error


def _colour_and_alpha(kinds: tuple[ColorInterp, ...]) -> tuple[list[int], int | None]:
    """The numbers of the bands."""
    alpha = kinds.index(ColorInterp.alpha) + 1 if ColorInterp.alpha in kinds[1:] else None
    if set(_RGB) <= set(kinds):
        return [kinds.index(colour) + 1 for colour in _RGB], alpha
    others = [band for band in range(1, len(kinds) + 1) if band != alpha]
    return others[: 3 if len(others) >= 3 else 1], alpha


def _palette(file: Any, inverted: bool) -> np.ndarray | None:
    """The RGBA of each value, for a file with a palette or with under 8 bits of grey."""
    if file.colorinterp[0] == ColorInterp.palette:
        return np.array(list(file.colormap(1).values()), np.uint8)
    bits = int(file.tags(1, ns="IMAGE_STRUCTURE").get("NBITS", 8))
    if bits >= 8 or file.count > 1:
        return None
    shades = np.linspace(0, 255, 2**bits).round().astype(np.uint8)[:, None]
    return shades[::-1] if inverted else shades


def _georeference(file: Any) -> dict[str, Any]:
    if file.crs or not file.transform.is_identity:
        return dict(crs=file.crs, transform=file.transform)
    points, crs = file.gcps
    return dict(gcps=points, crs=crs) if points else {}


@contextmanager
def _name_for_gdal(path: Path) -> Iterator[Path]:
    """GDAL takes names in UTF-8 alone. A file that has another is reached through a link."""
    path = path.absolute()
    if os.fsencode(path) == str(path).encode(errors="replace"):
        yield path
        return
    with TemporaryDirectory() as folder:
        for ending in ("", SIDECAR, ".msk"):
            Path(folder, f"linked.tif{ending}").symlink_to(f"{path}{ending}")
        yield Path(folder, "linked.tif")


@contextmanager
def raster_writer(
    path: Path, shape: tuple[int, int], georeference: dict[str, Any], tags: dict[str, str]
) -> Iterator[Callable[[np.ndarray], None]]:
    """Gives a function that takes (h, W) uint8 strips from the top down."""
    layout = dict(driver="GTiff", count=1, dtype="uint8", height=shape[0], width=shape[1])
    storage = dict(tiled=True, compress="deflate", zlevel=1, bigtiff="if_safer")
    top = 0

    def write(band: np.ndarray) -> None:
        nonlocal top
        file.write(band, 1, window=Window(0, top, band.shape[1], len(band)))
        top += len(band)

    with atomic_path(path) as partial:
        with (
            rasterio.Env(GDAL_CACHEMAX=CACHE_BYTES),
            _name_for_gdal(partial) as name,
            rasterio.open(name, "w", **layout, **storage, **georeference) as file,
        ):
            file.update_tags(**tags)
            yield write
        if Path(f"{partial}{SIDECAR}").exists():
            Path(f"{partial}{SIDECAR}").replace(f"{path}{SIDECAR}")
