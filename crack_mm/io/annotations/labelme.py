"""LabelMe's JSON files, drawn as its `shapes_to_label` draws them."""

import base64
import math
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from crack_mm.io.annotations.parsing import class_name, image_shape, parsing, points_in
from crack_mm.io.drawings import Drawing, Shape

POINT_RADIUS = 5
_BOXES = ("rectangle", "oriented_rectangle")
_KINDS = (*_BOXES, "polygon", "line", "linestrip", "circle", "point", "points")


def read_labelme(path: Path, content: Any) -> Drawing:
    with parsing(path, "LabelMe"):
        shape = image_shape(content["imageHeight"], content["imageWidth"])
        shapes = tuple(_shape(entry, shape) for entry in content["shapes"])
        return Drawing(path, shapes, shape, layered=True)


def _shape(entry: dict, shape: tuple[int, int]) -> Shape:
    name, kind = class_name(entry["label"]), entry.get("shape_type") or "polygon"
    points = points_in(shape, entry["points"])
    if kind == "mask":
        left, top = points[0].astype(int).tolist()
        return Shape(name, partial(_paint_patch, _patch(entry["mask"], shape), left, top))
    if kind not in _KINDS:
        raise ValueError(f"the shape type {kind!r} is not known")
    if kind == "circle" and len(points) != 2:
        raise ValueError("a circle needs two points")
    return Shape(name, partial(_paint, kind, points), is_box=kind in _BOXES)


def _patch(encoded: str, shape: tuple[int, int]) -> np.ndarray:
    try:
        image = Image.open(BytesIO(base64.b64decode(encoded)), formats=["PNG"])
    except Image.DecompressionBombError as error:
        raise ValueError("a mask is larger than its image") from error
    if image.width > 2 * shape[1] or image.height > 2 * shape[0]:
        raise ValueError("a mask is larger than its image")
    return np.asarray(image.convert("L")) > 0


def _paint_patch(
    patch: np.ndarray, left: int, top: int, target: np.ndarray, value: int, _: int
) -> None:
    window = target[max(top, 0) :, max(left, 0) :]
    patch = patch[max(-top, 0) :, max(-left, 0) :][: window.shape[0], : window.shape[1]]
    window[: patch.shape[0], : patch.shape[1]][patch] = value


def _paint(kind: str, points: np.ndarray, target: np.ndarray, value: int, line_width: int) -> None:
    canvas = Image.new("1", target.shape[::-1])
    draw, corners = ImageDraw.Draw(canvas), list(map(tuple, points.tolist()))
    if kind in ("circle", "point", "points"):
        radius = math.dist(*corners) if kind == "circle" else POINT_RADIUS
        for x, y in corners[:1] if kind == "circle" else corners:
            draw.ellipse((x - radius, y - radius, x + radius, y + radius), 1, 1)
    elif len(corners) < 2:
        draw.point(corners, 1)
    elif kind == "rectangle":
        draw.rectangle([*points.min(axis=0), *points.max(axis=0)], 1, 1)
    elif kind in ("line", "linestrip"):
        draw.line(corners, 1, line_width)
    else:
        draw.polygon(corners, 1, 1)
    if box := canvas.getbbox():
        left, top, right, bottom = box
        target[top:bottom, left:right][np.asarray(canvas.crop(box))] = value
