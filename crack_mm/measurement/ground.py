"""A georeferenced image's pixels on the ground."""

import math
from contextlib import suppress
from typing import Any

import numpy as np
from rasterio import warp
from rasterio._err import CPLE_BaseError
from rasterio.errors import CRSError

from crack_mm.io.scale_table import PixelSize

EARTH_CENTRED, LONGITUDE_LATITUDE = "EPSG:4978", "EPSG:4326"
TRUE_TO_SCALE = 0.005  # A map projection that distorts less than this is taken at its word.


def ground_pixel_size(georeference: dict[str, Any], shape: tuple[int, int]) -> PixelSize | None:
    """Millimetres at the image's middle, or None if its unit is not known.

    Degrees are no length, and Web Mercator's metres are half as long at 60 degrees north.
    """
    crs, transform = georeference.get("crs"), georeference.get("transform")
    if not crs or not transform or transform.is_identity:
        return None
    stated = None
    with suppress(CRSError):
        unit, metres = crs.units_factor
        is_unknown = (unit.lower(), metres) == ("unknown", 1)  # GDAL's stand-in.
        if not crs.is_geographic and not is_unknown:
            steps = (transform.a, transform.d), (transform.b, transform.e)
            stated = np.hypot(*np.transpose(steps)) * 1000 * metres
    middle = complex(shape[1], shape[0]) / 2
    places = _project(georeference, middle + np.array([0, 100, 100j]), EARTH_CENTRED)
    true = None if places is None else 10 * np.linalg.norm(places[1:] - places[0], axis=1)
    size = stated
    if true is not None and (stated is None or abs(true / stated - 1).max() > TRUE_TO_SCALE):
        size = true
    return None if size is None else (float(size[0]), float(size[1]))


def on_earth(georeference: dict[str, Any], points: np.ndarray) -> np.ndarray | None:
    """(K, 2) longitudes and latitudes, or None if the image has no place on the Earth."""
    places = _project(georeference, points, LONGITUDE_LATITUDE)
    return None if places is None else places[:, :2].round(9)


def _project(georeference: dict[str, Any], points: np.ndarray, crs: str) -> np.ndarray | None:
    """(K, 3) coordinates in `crs` of pixel centres."""
    if not georeference.get("crs") or "transform" not in georeference:
        return None
    matrix = np.reshape(georeference["transform"][:6], (2, 3))
    east, north = matrix @ [points.real + 0.5, points.imag + 0.5, np.ones(len(points))]
    try:
        places = np.transpose(warp.transform(georeference["crs"], crs, east, north, 0 * east))
    except (CPLE_BaseError, CRSError):  # A site's own grid, or a place outside the projection.
        return None
    return places if math.isfinite(places.sum()) else None
