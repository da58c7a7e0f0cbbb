"""Labels that are shapes, not pixels, and how they become a target."""

import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from pycocotools import mask as coco_mask

from crack_mm.errors import InputError
from crack_mm.ops import CRACK, IGNORE

IGNORE_NAMES = {"ignore", "ignored", "__ignore__"}


@dataclass(frozen=True)
class Shape:
    """One annotation: a polygon or an open line through (K, 2) x, y `points`, or a COCO `rle`.

    With neither, it is only a box or a point, which outlines nothing.
    """

    name: str
    points: np.ndarray | None = None
    is_line: bool = False
    rle: dict | None = None


@dataclass(frozen=True)
class Drawing:
    """The annotations of one photo.

    Attributes:
        shape: The (H, W) that the points refer to. None where they are fractions of the photo.
    """

    source: Path
    shapes: tuple[Shape, ...]
    shape: tuple[int, int] | None = None


@dataclass(frozen=True)
class ShapeClasses:
    """Which class names are crack and which are ignored. All others are background."""

    crack: frozenset[str] = frozenset()
    ignore: frozenset[str] = frozenset()
    line_width: int = 3

    def target(self, drawing: Drawing, photo_shape: tuple[int, int]) -> np.ndarray:
        shape = drawing.shape or photo_shape
        scale = (1, 1) if drawing.shape else shape[::-1]
        target = np.zeros(shape, np.uint8)
        for names, value in ((self.crack, CRACK), (self.ignore, IGNORE)):
            shapes = [s for s in drawing.shapes if class_key(s.name) in names]
            if any(s.points is None and s.rle is None for s in shapes):
                raise InputError(
                    f"{drawing.source} has a box or a point with no outline. "
                    "Export the labels for segmentation, not for detection."
                )
            shapes = [
                s if s.points is None else replace(s, points=s.points * scale) for s in shapes
            ]
            if shapes:
                target[_areas(shapes, shape) | _lines(shapes, shape, self.line_width)] = value
        return target

    def __str__(self) -> str:
        crack = " or ".join(map(repr, sorted(self.crack))) or "absent"
        return f"crack is {crack}" + "".join(
            f", {name!r} is ignored" for name in sorted(self.ignore)
        )


def class_key(name: str | int) -> str:
    return unicodedata.normalize("NFKC", str(name)).casefold().strip()


def decide_classes(
    drawings: Sequence[Drawing],
    declared: Collection[str],
    crack: Sequence[int | str],
    ignore: Sequence[int | str],
    line_width: int,
) -> ShapeClasses:
    """The classes that the user named; or else the one called crack, or the only one."""
    used = {class_key(shape.name) for drawing in drawings for shape in drawing.shapes}
    known = used | set(map(class_key, declared))
    ignored = set(map(class_key, ignore)) or used & IGNORE_NAMES
    drawn = used - ignored
    # A misspelt or unnamed crack must not become background without a word.
    misspelt = get_close_matches("crack", drawn, cutoff=0.75)
    about_cracks = {name for name in drawn if "crack" in name or name in ("", "none", *misspelt)}
    if crack:
        chosen = set(map(class_key, crack))
    elif known & {"crack", "cracks"} and about_cracks <= {"crack", "cracks"}:
        chosen = known & {"crack", "cracks"}
    else:
        chosen = drawn if len(drawn) == 1 else set()
    if chosen - known or (drawn and not chosen):
        raise InputError(
            f"The labels have the classes {sorted(known)}. Name those that are cracks with "
            "`--crack NAME`, or `dataset_settings = dict(crack=[NAME])` in the config."
        )
    return ShapeClasses(frozenset(chosen), frozenset(ignored), line_width)


def _areas(shapes: Sequence[Shape], shape: tuple[int, int]) -> np.ndarray:
    polygons = [s.points.ravel().tolist() for s in shapes if s.points is not None and not s.is_line]
    runs = coco_mask.frPyObjects(polygons, *shape) if polygons else []
    for rle in (s.rle for s in shapes if s.rle):
        runs.append(coco_mask.frPyObjects(rle, *shape) if isinstance(rle["counts"], list) else rle)
    return coco_mask.decode(coco_mask.merge(runs)) > 0 if runs else np.zeros(shape, bool)


def _lines(shapes: Sequence[Shape], shape: tuple[int, int], width: int) -> np.ndarray:
    canvas = Image.new("1", shape[::-1])
    for points in (s.points for s in shapes if s.is_line and s.points is not None):
        ImageDraw.Draw(canvas).line(points.ravel().tolist(), fill=1, width=width, joint="curve")
    return np.asarray(canvas)
