"""The settings of a measurement, applied to one mask."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from crack_mm.io.sources import Source
from crack_mm.measurement.assembly import Rating
from crack_mm.measurement.cracks import MIN_LENGTH, Crack, PixelSize, measure_cracks
from crack_mm.ops.bitmask import BitMask


@dataclass(frozen=True)
class Measuring:
    """docs/prediction.md describes each setting."""

    mm_per_px: PixelSize | None = None
    width_classes: tuple[float, ...] = ()
    min_length: float = MIN_LENGTH

    def scale(self, source: Source) -> tuple[str, PixelSize]:
        """The unit, and a pixel's size in it. DPI tags describe a print, so they never count."""
        size = self.mm_per_px
        if size is None and source.georeference:
            from crack_mm.measurement.ground import ground_pixel_size

            size = ground_pixel_size(source.georeference, source.shape)
        return ("mm", size) if size else ("px", (1, 1))

    def measure(
        self, mask: BitMask, source: Source, widths: bool, ratings: Sequence[Rating] = ()
    ) -> tuple[str, list[Crack]]:
        unit, pixel_size = self.scale(source)
        cracks = measure_cracks(mask, pixel_size, widths, self.min_length, ratings)
        for crack in cracks:
            crack.figures.update(unit=unit, width_class=self._width_class(crack.figures))
        return unit, cracks

    @property
    def class_names(self) -> list[str]:
        if not (limits := self.width_classes):
            return []
        between = [f"{low:g} to {high:g}" for low, high in pairwise(limits)]
        return [f"under {limits[0]:g}", *between, f"{limits[-1]:g} and over"]

    def _width_class(self, figures: dict[str, Any]) -> str | None:
        if not self.width_classes or figures["p95_width"] is None:
            return None
        if figures["unresolved"]:
            return "unresolved"
        return self.class_names[bisect_right(self.width_classes, figures["p95_width"])]
