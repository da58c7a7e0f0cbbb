"""Cracks as GeoJSON, whose coordinates are always longitude and latitude."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from crack_mm.measurement.crack import Crack
from crack_mm.report.summary import Row, Summary


def features_on_earth(cracks: Sequence[Crack], georeference: dict[str, Any]) -> list[dict] | None:
    """Centre lines, or None if the image has no place on the Earth."""
    if not georeference:
        return None
    from crack_mm.measurement.ground import on_earth  # GDAL takes a while to import.

    paths = [path for crack in cracks for path in crack.paths]
    places = on_earth(georeference, np.concatenate([*paths, [0j]]))
    if places is None:
        return None
    parts = iter(np.split(places, np.cumsum(list(map(len, paths)), dtype=int)))
    return [
        _feature("MultiLineString", [next(parts).tolist() for _ in crack.lines], crack.figures)
        for crack in cracks
    ]


def as_collection(features: list[dict]) -> str:
    return json.dumps(dict(type="FeatureCollection", features=features), allow_nan=False)


def write_geojson(path: Path, summary: Summary) -> None:
    features = [feature for row in summary.rows for feature in _features(row)]
    path.write_text(as_collection(features), encoding="utf-8")


def _features(row: Row) -> list[dict]:
    """A plain photo's cracks lie at the camera's position, or nowhere, with lines in `pixels`."""
    if features := features_on_earth(row.cracks, row.entry.georeference):
        return features
    exif = row.entry.exif
    camera = None if exif.latitude is None else [exif.longitude, exif.latitude]
    return [_feature("Point", camera, crack.figures | _pixels(crack)) for crack in row.cracks]


def _pixels(crack: Crack) -> dict[str, list]:
    return dict(pixels=[line.astype(float).round(2).tolist() for line in crack.lines])


def _feature(kind: str, coordinates: list | None, properties: dict[str, Any]) -> dict:
    geometry = coordinates and dict(type=kind, coordinates=coordinates)
    return dict(type="Feature", geometry=geometry, properties=properties)
