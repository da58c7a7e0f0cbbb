"""From what the page asks for to an edit."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from crack_mm.errors import InputError
from crack_mm.measurement.scale import Scale
from crack_mm.ops.bitmask import BitMask
from crack_mm.results.areas import Area
from crack_mm.results.corrections import Edit
from crack_mm.results.records import Record

BRUSH = (5, 200)  # The finest and the broadest, in pixels.
CLICK_ERROR = 2  # In screen pixels, over the distance between two clicks.
SHORTEST_DISTANCE = 10  # In pixels.

Coordinate = Annotated[float, Meta(gt=-1e7, lt=1e7)]
Positive = Annotated[float, Meta(gt=1e-6, lt=1e7)]


class StaleError(InputError):
    """The page showed something that is no longer so."""

    def __init__(self) -> None:
        super().__init__("This photo was changed elsewhere. Look at it now, and try again.")


@dataclass(frozen=True)
class EditRequest:
    """What each kind needs is set.

    Attributes:
        revision: How many edits the page has seen.
        crack: Its `x`, `y` and `length`. Its number may have changed since the page was loaded.
        zoom: Screen pixels for each of the photo's.
    """

    kind: Literal["confirm", "reject", "draw", "leave_out", "scale", "check", "undo"]
    revision: int = -1
    crack: tuple[int, int, float] | None = None
    points: tuple[tuple[Coordinate, Coordinate], ...] = ()
    width: Positive = 1
    distance: str = ""
    zoom: Positive = 1

    def as_edit(self, record: Record, read_mask: Callable[[], BitMask]) -> Edit:
        if self.kind in ("check", "undo") and self.revision != record.edits:
            raise StaleError
        if self.kind == "undo":
            return Edit("undo")
        if self.kind == "check":
            return Edit("check", Area.of(read_mask()))
        if self.kind in ("confirm", "reject"):
            crack = next((c for c in record.cracks if (c.x, c.y, c.length) == self.crack), None)
            if not crack:
                raise StaleError
            return Edit(self.kind, Area.of_crack(read_mask(), crack, self.kind == "reject"))
        if self.kind == "scale":
            return Edit("scale", scale=self._scale())
        return self._sketch(record.shape)

    def _sketch(self, shape: tuple[int, int]) -> Edit:
        least, points = 2 if self.kind == "draw" else 3, np.array(self.points, np.float32)
        if len(set(self.points)) < least:
            raise InputError(f"Click at least {least} points on the photo.")
        if self.kind == "draw":
            edit = Edit("draw", Area.of_line(points, round(np.clip(self.width, *BRUSH)), shape))
        else:
            edit = Edit("leave_out", Area.of_polygon(points, shape), outline=[points])
        if not (edit.area and edit.area.mask().any()):
            raise InputError("That lies outside the photo.")
        return edit

    def _scale(self) -> Scale:
        pixels = math.dist(*self.points) if len(self.points) == 2 else 0
        if pixels < SHORTEST_DISTANCE:
            raise InputError("Click two points, as far apart as you can.")
        try:
            size = float(self.distance.strip().removesuffix("mm")) / pixels
        except ValueError as error:
            raise InputError("Type the distance in mm, with a decimal point: 12.5") from error
        return Scale("review", (size, size), error=CLICK_ERROR / self.zoom / pixels)
