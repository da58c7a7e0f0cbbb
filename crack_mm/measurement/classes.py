"""Sorting cracks by the user's limits of width."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from crack_mm.errors import InputError
from crack_mm.measurement.crack import Crack
from crack_mm.measurement.scale import Scale

CANNOT_TELL = "cannot tell"
PIXELS_PER_LIMIT = 2  # With fewer, a width's uncertainty is over a sixth of the limit.


@dataclass(frozen=True)
class WidthClasses:
    """The limits are in one `unit`, and a crack in another has no class."""

    limits: Sequence[float] = ()
    unit: str = "mm"

    def __post_init__(self) -> None:
        if not all(low < high for low, high in pairwise([0, *self.limits])):
            raise InputError(f"The width classes {self.limits} do not rise. Give such as 0.3,1,3")

    @classmethod
    def for_scales(cls, limits: Sequence[float], scales: Sequence[Scale]) -> "WidthClasses":
        """Limits are in pixels only if no photo has a scale."""
        return cls(limits, "mm" if any(scale.unit == "mm" for scale in scales) else "px")

    @property
    def names(self) -> list[str]:
        if not self.limits:
            return []
        between = [f"{low:g} to {high:g}" for low, high in pairwise(self.limits)]
        return [f"under {self.limits[0]:g}", *between, f"{self.limits[-1]:g} and over"]

    def sort(self, cracks: Sequence[Crack], image: str | None = None) -> list[Crack]:
        """The cracks with their class, and with the name of their `image`."""
        names = self.names
        return [
            replace(crack, width_class=self._class(crack, names), image=image or crack.image)
            for crack in cracks
        ]

    def too_fine(self, scale: Scale) -> list[float]:
        """The limits that a photo at this scale does not resolve."""
        least = 0.999 * PIXELS_PER_LIMIT * max(scale.pixel) if scale.unit == self.unit else 0
        return [limit for limit in self.limits if limit < least]

    def advice(self, scales: Sequence[Scale]) -> str | None:
        """Which scale would do, if some photos are too coarse."""
        coarse = sum(bool(self.too_fine(scale)) for scale in scales)
        if not coarse:
            return None
        limit = self.limits[0]
        fix = f"That takes {limit / PIXELS_PER_LIMIT:g} mm a pixel or finer."
        if self.unit == "px":
            fix = "Give a scale, so that the limits are in mm."
        return (
            f"{coarse} of {len(scales)} images are too coarse to tell widths near {limit:g} "
            f"{self.unit}, and finer cracks may be missed. {fix}"
        )

    def _class(self, crack: Crack, names: list[str]) -> str | None:
        if not names or crack.unit != self.unit:
            return None
        if crack.unresolved or crack.p95_width is None or crack.width_uncertainty is None:
            return CANNOT_TELL
        lowest = bisect_right(self.limits, crack.p95_width - crack.width_uncertainty)
        highest = bisect_right(self.limits, crack.p95_width + crack.width_uncertainty)
        return names[lowest] if lowest == highest else CANNOT_TELL
