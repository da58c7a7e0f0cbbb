"""The settings of a measurement, and the choice of each photo's scale."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from crack_mm.errors import InputError
from crack_mm.io.photos import Photo
from crack_mm.measurement.assembly import Assembler
from crack_mm.measurement.cracks import MIN_LENGTH
from crack_mm.measurement.markers import find_markers, marker_areas
from crack_mm.measurement.scale import Corners, Scale


@dataclass(frozen=True)
class Measuring:
    """What applies to one photo. `given` is the scale from a table or a flag."""

    given: Scale = field(default_factory=Scale)
    marker_mm: float | None = None
    min_length: float = MIN_LENGTH

    def __post_init__(self) -> None:
        if self.marker_mm is not None and not 0 < self.marker_mm < 1e6:
            raise InputError(f"A marker cannot be {self.marker_mm} mm. Give its square's side.")

    def scale(
        self, georeference: dict[str, Any], shape: tuple[int, int], markers: Sequence[Corners]
    ) -> Scale:
        """What a photo itself says comes first. DPI tags describe a print, so they never count."""
        if georeference:
            from crack_mm.measurement.ground import ground_pixel_size

            if size := ground_pixel_size(georeference, shape):
                return Scale("georeferencing", size)
        if markers and self.marker_mm:
            return Scale.of_marker(markers[0], self.marker_mm)
        return self.given


@dataclass(frozen=True)
class Scene:
    """A photo, its markers, and the photo as a model is `shown` it: with those as gaps."""

    photo: Photo
    markers: list[Corners]
    shown: Photo

    @classmethod
    def of(cls, photo: Photo, has_markers: bool) -> "Scene":
        """The search takes a fifth of a model's time, and an orthomosaic has its own scale."""
        markers = find_markers(photo.read()[0]) if has_markers and photo.held else []
        shown = photo.with_gaps(marker_areas(markers, photo.shape)) if markers else photo
        return cls(photo, markers, shown)

    def assemble(self, bands: Iterable[np.ndarray], assembler: Assembler) -> Iterator[np.ndarray]:
        """Hands on strips of probabilities from the top down, with the gaps set to 0."""
        top = 0
        for band in bands:
            gaps = self.shown.gaps(slice(top, top + len(band)))
            top += len(band)
            if gaps is not None:
                band[gaps] = 0
            assembler.append(band, gaps)
            yield band
