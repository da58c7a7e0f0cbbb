"""A person's work on one photo: a list of edits that only grows, and that applies to any model's.

| Edit | Its area |
|---|---|
| `paint`, `check` | Is the whole mask, as it was painted or signed for |
| `confirm`, `draw` | Is crack |
| `reject`, `leave_out` | Is not crack |
"""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

import cv2
import numpy as np

from crack_mm.io.sources import LARGE_PIXELS
from crack_mm.measurement.scale import Scale
from crack_mm.ops.bitmask import BitMask
from crack_mm.ops.geometry import grown
from crack_mm.results.areas import Area, Shape

Kind = Literal["paint", "check", "confirm", "draw", "reject", "leave_out", "scale", "undo"]


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


@dataclass(frozen=True)
class Edit:
    """`outline` is that of an area that is left out, and `file` the digest of a painted mask."""

    kind: Kind
    area: Area | None = None
    scale: Scale | None = None
    outline: list[np.ndarray] = field(default_factory=list)
    file: str = ""
    time: str = field(default_factory=_now)

    def __post_init__(self) -> None:
        if self.kind != "undo" and not (self.scale if self.kind == "scale" else self.area):
            raise ValueError(f"an edit of the kind {self.kind} is empty")


@dataclass(frozen=True)
class Corrected:
    """A mask with the edits made. A person has `vouched` for some of it."""

    mask: BitMask
    vouched: BitMask
    left_out: BitMask


@dataclass(frozen=True)
class Corrections:
    """`photo` is its name at the last edit, which tells a reader whose file this is."""

    photo: str = ""
    shape: Shape = (1, 1)
    edits: tuple[Edit, ...] = ()

    def check(self) -> None:
        for edit in self.edits:
            if edit.area:
                edit.area.check(self.shape)

    def first(self, count: int) -> "Corrections":
        return replace(self, edits=self.edits[:count])

    @property
    def standing(self) -> list[Edit]:
        """The edits that have not been undone."""
        edits: list[Edit] = []
        for edit in self.edits:
            if edit.kind != "undo":
                edits.append(edit)
            elif edits:
                edits.pop()
        return edits

    @property
    def is_checked(self) -> bool:
        return any(edit.kind == "check" for edit in self.standing)

    @property
    def scale(self) -> Scale | None:
        return next((edit.scale for edit in reversed(self.standing) if edit.scale), None)

    def apply(self, predicted: BitMask) -> Corrected:
        mask, vouched, left_out = predicted.copy(), *map(BitMask, [predicted.shape] * 2)
        for edit in self.standing:
            if not edit.area:
                continue
            if edit.kind in ("paint", "check"):
                mask.bits[:] = 0
            if edit.kind == "reject":
                _remove_pieces_mostly_in(edit.area, mask, vouched)
            if edit.kind in ("reject", "leave_out"):
                edit.area.remove_from(mask)
                edit.area.remove_from(vouched)
            else:
                edit.area.add_to(mask)
            if edit.kind in ("check", "confirm", "draw"):
                edit.area.add_to(vouched)
            if edit.kind == "leave_out":
                edit.area.add_to(left_out)
        return Corrected(mask, vouched, left_out)


def _remove_pieces_mostly_in(area: Area, mask: BitMask, vouched: BitMask) -> None:
    """Another model marks a rejected joint a little longer, and those ends must not stay."""
    if area.shape[0] * area.shape[1] > LARGE_PIXELS:
        return
    marked, inside = mask.crop(*area.box), area.mask()[:]
    if not (marked & ~inside & grown(inside, 3)).any():
        return
    count, pieces = cv2.connectedComponents(marked.astype(np.uint8))
    sizes = np.bincount(pieces[marked], minlength=count)
    goes = 2 * np.bincount(pieces[marked & inside], minlength=count) > sizes
    rows, columns = area.box
    cut_off = (
        rows.start > 0,
        rows.stop < mask.shape[0],
        area.left > 0,
        columns.stop < mask.shape[1],
    )
    sides = pieces[0], pieces[-1], pieces[:, 0], pieces[:, -1]
    for side, is_cut in zip(sides, cut_off, strict=True):
        goes[side] &= not is_cut  # Such a piece goes on outside the box, who knows how far.
    gone = goes[pieces] & ~vouched.crop(rows, columns)
    Area.of(BitMask.of(gone), area.top, area.left).remove_from(mask)
