"""Georeferencing that is kept beside a picture: a world file, a `.prj` or GDAL's `.aux.xml`."""

from pathlib import Path
from typing import Any

from crack_mm.errors import InputError
from crack_mm.io.files import write_text

MAX_BYTES = 1 << 20


def find_sidecars(path: Path) -> dict[str, Path]:
    """Those that exist, as `world`, `prj` and `aux`."""
    suffix = path.suffix
    endings = {
        "world": (f"{suffix[:2]}{suffix[-1:]}w", f"{suffix}w", ".wld"),
        "prj": (".prj",),
        "aux": (f"{suffix}.aux.xml",),
    }
    found: dict[str, Path] = {}
    for kind, own in endings.items():
        spellings = dict.fromkeys(form for end in own for form in (end, end.lower(), end.upper()))
        for name in (f"{path.stem}{ending}" for ending in spellings):
            if len(name.encode(errors="replace")) < 256 and path.with_name(name).is_file():
                found.setdefault(kind, path.with_name(name))
    return found


def with_sidecars(georeference: dict[str, Any], sidecars: dict[str, Path]) -> dict[str, Any]:
    """Adds what a file's own georeferencing lacks."""
    transform, crs = georeference.get("transform"), georeference.get("crs")
    is_placed = "gcps" in georeference or not (transform is None or transform.is_identity)
    if "world" in sidecars and not is_placed:
        transform = _read_world_file(sidecars["world"])
    if transform is None:
        return georeference
    if "prj" in sidecars and not crs:
        crs = _read_prj(sidecars["prj"])
    return dict(crs=crs, transform=transform)


def _read_world_file(path: Path) -> Any:
    from affine import loadsw

    try:
        # Under some languages ArcGIS writes decimal commas, which GDAL reads too.
        transform = loadsw(_text(path).replace(",", "."))
    except ValueError as error:
        raise InputError(
            f"{path} is not a world file of six numbers. Mend or remove it."
        ) from error
    if not 0 < abs(transform.determinant) < float("inf"):
        raise InputError(f"{path} gives a pixel no size. Mend or remove it.")
    return transform


def _read_prj(path: Path) -> Any:
    from rasterio.crs import CRS

    try:
        return CRS.from_wkt(_text(path).strip())
    except ValueError as error:
        raise InputError(f"{path} is not a projection in WKT. Mend or remove it.") from error


def _text(path: Path) -> str:
    with path.open("rb") as file:
        return file.read(MAX_BYTES).decode("utf-8-sig", "replace")


def write_sidecars(path: Path, georeference: dict[str, Any]) -> None:
    """Puts a PNG file in its photo's place."""
    from affine import dumpsw

    if "transform" in georeference:
        write_text(path.with_suffix(".pgw"), dumpsw(georeference["transform"]))
        if georeference["crs"]:
            write_text(path.with_suffix(".prj"), georeference["crs"].to_wkt())
