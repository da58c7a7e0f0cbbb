"""YOLO's text files, drawn as Ultralytics' `polygons2masks_overlap` draws them."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import yaml

from crack_mm.io.annotations.parsing import (
    MAX_LIST_BYTES,
    MAX_TEXT_BYTES,
    class_name,
    parsing,
    points_in,
    read_text,
)
from crack_mm.io.drawings import Drawing, Shape

NAME_LISTS = ("classes.txt", "obj.names")
ROUNDING = 5.1e-7  # Fractions are saved to six places, which must not move a point by a pixel.


def read_yolo_names(path: Path) -> dict[int, str]:
    """The class names in a `data.yaml` or one of the `NAME_LISTS`."""
    with parsing(path, "as a list of YOLO classes"):
        text = read_text(path, MAX_LIST_BYTES)
        if path.name in NAME_LISTS:
            return dict(enumerate(text.strip().splitlines()))
        names = (yaml.safe_load(text) or {}).get("names") or []
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        return {int(number): class_name(name) for number, name in pairs}


def read_yolo(path: Path, names: Mapping[int, str]) -> Drawing:
    """Each line is a class number and a polygon, in fractions of the image's width and height."""
    with parsing(path, "YOLO"):
        lines = read_text(path, MAX_TEXT_BYTES).splitlines()
    shapes = []
    for number, line in enumerate(lines, 1):
        with parsing(f"{path}, line {number},", "YOLO"):
            if fields := [float(field) for field in line.partition("#")[0].split()]:
                shapes.append(_shape(fields, names))
    shapes.sort(key=lambda entry: -entry[0])  # Smaller shapes lie on top.
    return Drawing(path, tuple(shape for _, shape in shapes), layered=True)


def _shape(fields: list[float], names: Mapping[int, str]) -> tuple[float, Shape]:
    """With its area."""
    index, coordinates = fields[0], fields[1:]
    is_box = len(coordinates) in (4, 5)  # The fifth is a detector's confidence.
    if not index.is_integer() or not (is_box or (len(coordinates) > 5 and len(fields) % 2)):
        raise ValueError("expected a class number and then x y pairs")
    if names and index not in names:
        raise ValueError(f"class {index:g} is not among the names {dict(names)}")
    name = names.get(int(index), f"{index:g}")
    if is_box:
        return 0, Shape(name, is_box=True)
    points = points_in((1, 1), coordinates)
    return cv2.contourArea(points.astype(np.float32)), Shape(name, partial(_paint, points))


def _paint(points: np.ndarray, target: np.ndarray, value: int, _: int) -> None:
    corners = (points + ROUNDING) * target.shape[::-1]
    cv2.fillPoly(target, [corners.astype(np.int32)], value)
