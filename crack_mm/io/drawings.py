"""Labels that are shapes, not pixels, and how they become a target."""

import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from crack_mm.errors import InputError
from crack_mm.ops import CRACK, IGNORE

IGNORE_NAMES = {"ignore", "ignored", "__ignore__"}
BACKGROUND_NAMES = {"_background_", "__background__", "background"}
CRACK_NAMES = {"crack", "cracks"}
LINE_WIDTH = 10  # That of LabelMe's own converter.

# Takes a target, the value to draw on it, and the width of lines.
Paint = Callable[[np.ndarray, int, int], None]


@dataclass(frozen=True)
class Shape:
    """One annotation, which `paint` draws by the rules of its own tool. A bare box has none."""

    name: str
    paint: Paint | None = None
    is_box: bool = False


@dataclass(frozen=True)
class Drawing:
    """The annotations of one photo.

    Attributes:
        shape: The (H, W) that the points refer to. None where they are fractions of the photo.
        layered: Whether each shape covers those before it, whatever its class.
    """

    source: Path
    shapes: tuple[Shape, ...]
    shape: tuple[int, int] | None = None
    layered: bool = False


@dataclass(frozen=True)
class ShapeClasses:
    """Which class names are crack and which are ignored. All others are background."""

    crack: frozenset[str] = frozenset()
    ignore: frozenset[str] = frozenset()
    line_width: int = LINE_WIDTH

    def target(self, drawing: Drawing, photo_shape: tuple[int, int]) -> np.ndarray:
        target = np.zeros(drawing.shape or photo_shape, np.uint8)
        shapes = drawing.shapes if drawing.layered else sorted(drawing.shapes, key=self._value)
        for shape in shapes:
            value = self._value(shape)
            if (value == CRACK and shape.is_box) or (value and not shape.paint):
                raise InputError(
                    f"{drawing.source} has a box, which outlines nothing. Draw polygons, and "
                    "export the labels for segmentation, not for detection."
                )
            if shape.paint and (value or drawing.layered):
                shape.paint(target, value, self.line_width)
        return target

    def _value(self, shape: Shape) -> int:
        name = class_key(shape.name)
        return IGNORE if name in self.ignore else CRACK if name in self.crack else 0

    def __str__(self) -> str:
        crack = " or ".join(map(repr, sorted(self.crack))) or "absent"
        ignored = "".join(f", {name!r} is ignored" for name in sorted(self.ignore))
        return f"crack is {crack}{ignored}"


def class_key(name: str | int) -> str:
    return unicodedata.normalize("NFKC", str(name)).casefold().strip()


def decide_classes(
    used: Collection[str],
    declared: Collection[str],
    crack: Sequence[int | str],
    ignore: Sequence[int | str],
    line_width: int = LINE_WIDTH,
) -> ShapeClasses:
    """The classes that the user named; or else the `used` one called crack, or the only one."""
    used = set(map(class_key, used))
    known = used | set(map(class_key, declared))
    ignored = (
        set(map(class_key, ignore)) | (used & {"__ignore__"}) if ignore else used & IGNORE_NAMES
    )
    drawn = used - ignored - BACKGROUND_NAMES
    # A misspelt or unnamed crack must not become background without a word.
    misspelt = get_close_matches("crack", drawn, cutoff=0.75)
    about_cracks = {name for name in drawn if "crack" in name or name in ("", "none", *misspelt)}
    if crack:
        chosen = set(map(class_key, crack))
    elif known & CRACK_NAMES:
        chosen = about_cracks if about_cracks <= CRACK_NAMES else set()
    else:
        chosen = drawn if len(drawn) == 1 else set()
    if chosen - known or (drawn and not chosen):
        unused = f", and nothing in {sorted(known - used)}" if known - used else ""
        raise InputError(
            f"The labels have shapes in the classes {sorted(used)}{unused}. Name those that are "
            "cracks with `--crack NAME`, or `dataset_settings = dict(crack=[NAME])` in the config."
        )
    return ShapeClasses(frozenset(chosen), frozenset(ignored), line_width)
