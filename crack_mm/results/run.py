"""What the run file holds: the settings, and the list of photos."""

import os
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Annotated, Any, Literal
from urllib.parse import quote, unquote_to_bytes

from msgspec import Meta

from crack_mm.errors import InputError
from crack_mm.io.exif import Exif
from crack_mm.measurement.measuring import Measuring

Digest = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]


def to_url(path: PurePath) -> str:
    """Any file's name as JSON can hold it, and as a page links it."""
    return quote(os.fsencode(path.as_posix()))


def from_url(url: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(url)))


@dataclass(frozen=True)
class Settings:
    """All that a prediction depends on, but for the photo."""

    model: str = ""
    threshold: float = 0.5
    tta: bool = False
    save_maps: bool = False
    backend: str = "auto"
    min_confidence: float = 0.5
    markers: bool = False


@dataclass(frozen=True)
class Place:
    """A photo's georeferencing: a projection in WKT, and an affine transform."""

    crs: str
    transform: tuple[float, float, float, float, float, float]

    @classmethod
    def of(cls, georeference: dict[str, Any]) -> "Place | None":
        if "transform" not in georeference:
            return None
        crs = georeference["crs"]
        return cls(crs.to_wkt() if crs else "", georeference["transform"][:6])


@dataclass(frozen=True)
class Entry:
    """One photo.

    Attributes:
        label: Its name in tables.
        name: Its mask's path below `masks/`, as a URL. Its other files differ in their suffix.
        digest: Of its content. Predictions and corrections go by this.
        paths: Where it was last seen, as URLs: from the root, and from the results folder.
        is_missing: Whether it was no longer there.
        size: Of a photo from format 1, which is all that is known of its content.
    """

    label: str
    name: str
    digest: Digest
    paths: tuple[str, ...] = ()
    is_missing: bool = False
    measuring: Measuring = field(default_factory=Measuring)
    exif: Exif = field(default_factory=Exif)
    place: Place | None = None
    size: int | None = None

    def __post_init__(self) -> None:
        name = from_url(self.name)
        if name.anchor or ".." in name.parts or "\0" in str(name):
            raise InputError(f"{self.name} lies outside the folder")
        if name.suffix not in (".png", ".tif"):
            raise InputError(f"{self.name} is not a mask's name")

    @property
    def georeference(self) -> dict[str, Any]:
        if not self.place:
            return {}
        from rasterio import Affine
        from rasterio.crs import CRS

        crs = CRS.from_wkt(self.place.crs) if self.place.crs else None
        return dict(crs=crs, transform=Affine(*self.place.transform))


@dataclass
class Run:
    """The latest `predict`.

    Attributes:
        about: The model and settings, in words.
        failures: The message for each file that has no results, by its label.
        notes: What was passed over.
        summaries: The digest of each table and page that we wrote, which shows a user's changes.
    """

    format: Literal[2] = 2
    settings: Settings = field(default_factory=Settings)
    width_classes: tuple[float, ...] = ()
    about: dict[str, str] = field(default_factory=dict)
    date: str = ""
    is_finished: bool = False
    entries: list[Entry] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    summaries: dict[str, str] = field(default_factory=dict)
