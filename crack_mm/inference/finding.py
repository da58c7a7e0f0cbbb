"""What `crack-mm predict` finds in one photo, for use from Python."""

from dataclasses import dataclass

import numpy as np

from crack_mm.io.photos import Photo
from crack_mm.measurement.crack import Crack
from crack_mm.measurement.scale import Scale
from crack_mm.ops.bitmask import BitMask
from crack_mm.report.overlays import marked_overlay, preview_of


@dataclass(frozen=True, repr=False, eq=False)
class Finding:
    """The `cracks`, longest first, their (H, W) boolean `mask`, and the raw `probability`."""

    cracks: list[Crack]
    mask: np.ndarray
    probability: np.ndarray
    scale: Scale
    photo: Photo

    def overlay(self) -> np.ndarray:
        """RGB, at most 2,048 px long, with the cracks outlined and numbered."""
        return marked_overlay(preview_of(self.photo), BitMask.of(self.mask), self.cracks)

    def __repr__(self) -> str:
        length = sum(crack.length for crack in self.cracks)
        return f"<Finding: {len(self.cracks)} cracks, {length:,.1f} {self.scale.unit} in all>"
