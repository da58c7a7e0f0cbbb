"""What is kept of each photo: the model's answer, and the measurements that are in force."""

from dataclasses import dataclass, field

import numpy as np

from crack_mm.measurement.assembly import Rating
from crack_mm.measurement.crack import Crack
from crack_mm.measurement.scale import Corners, Scale
from crack_mm.results.areas import Area, Shape
from crack_mm.results.run import Settings


@dataclass(frozen=True)
class Prediction:
    """No correction ever changes it.

    Attributes:
        gaps: The pixels that have no data, or that a marker hides.
        strongest: The highest confidence of any crack, kept or dropped.
        centrelines: Whether the model was trained on 1 px lines.
    """

    mask: Area
    settings: Settings = field(default_factory=Settings)
    gaps: Area | None = None
    markers: list[Corners] = field(default_factory=list)
    ratings: list[Rating] = field(default_factory=list)
    strongest: float | None = None
    backend: str = "not recorded"
    centrelines: bool = False


@dataclass(frozen=True)
class Record:
    """It is written after a photo's other files, and can be worked out again.

    Attributes:
        photo: The photo's digest.
        basis: A digest of the entry and the corrections that were measured.
        edits: How many edits those were.
        mask_file: The digest of the file in `masks/` that holds them.
        area: What was surveyed, in the square of the unit.
        undoes: The kind of the last edit that stands.
    """

    photo: str
    settings: Settings
    basis: str
    edits: int
    shape: Shape
    scale: Scale
    area: float
    cracks: list[Crack]
    strongest: float | None
    backend: str
    undoes: str | None
    is_checked: bool
    left_out: list[np.ndarray]
    mask_file: str = ""

    @property
    def is_corrected(self) -> bool:
        return self.undoes is not None
