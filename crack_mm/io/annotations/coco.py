"""COCO's JSON files, drawn as pycocotools draws them."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from pycocotools import mask as coco_mask

from crack_mm.io.annotations.parsing import class_name, image_shape, parsing, points_in
from crack_mm.io.drawings import Drawing, Shape


def read_coco(path: Path, content: Any) -> tuple[list[tuple[str, Drawing]], list[str]]:
    """Each image's `file_name` with its drawing, and the names of the categories."""
    with parsing(path, "COCO"):
        names = {kind["id"]: class_name(kind["name"]) for kind in content["categories"]}
        images = {image["id"]: image for image in content["images"]}
        if len(images) < len(content["images"]):
            raise ValueError("two images have the same id")
        sizes = {key: image_shape(image["height"], image["width"]) for key, image in images.items()}
        shapes: dict[Any, list[Shape]] = defaultdict(list)
        for entry in content["annotations"]:
            key, name = entry["image_id"], names[entry["category_id"]]
            shapes[key] += _shapes(name, entry.get("segmentation"), sizes[key])
        drawings = [
            (image["file_name"].replace("\\", "/"), Drawing(path, tuple(shapes[key]), sizes[key]))
            for key, image in images.items()
        ]
        # Roboflow adds a parent category, named after the project, that never has a shape.
        parents = [kind.get("supercategory") for kind in content["categories"] if kind["id"] != 0]
        return drawings, [name for key, name in names.items() if key != 0 or name not in parents]


def _shapes(name: str, segmentation: Any, shape: tuple[int, int]) -> list[Shape]:
    if not segmentation or segmentation == [[]]:
        return [Shape(name, is_box=True)]
    if isinstance(segmentation, dict):
        if tuple(segmentation["size"]) != shape:
            raise ValueError("a run-length mask differs in size from its image")
        return [Shape(name, partial(_paint_runs, _runs(segmentation["counts"], shape)))]
    polygons = segmentation if isinstance(segmentation[0], list) else [segmentation]
    outlines = [points_in(shape, polygon) for polygon in polygons if polygon]
    return [Shape(name, partial(_paint_polygon, points)) for points in outlines if len(points)]


def _runs(counts: Any, shape: tuple[int, int]) -> np.ndarray:
    """Lengths of background and shape in turn. pycocotools would trust them with its memory."""
    runs = np.array(_unpacked(counts) if isinstance(counts, str) else counts, float)
    if runs.ndim != 1 or not (runs >= 0).all() or runs.sum() > shape[0] * shape[1]:
        raise ValueError("the run lengths of a mask do not fit its image")
    return runs.astype(np.int64)


def _unpacked(text: str) -> list[int]:
    """Each character holds five bits of a signed number, and a sixth that says if more follow."""
    runs: list[int] = []
    number = bits = 0
    for code in (byte - 48 for byte in text.encode("ascii")):
        if not 0 <= code < 64 or bits > 35:
            raise ValueError("the run lengths of a mask are garbled")
        number, bits = number | (code & 31) << bits, bits + 5
        if not code & 32:
            number -= 1 << bits if code & 16 else 0
            runs.append(number + runs[-2] if len(runs) > 2 else number)  # Later ones are changes.
            number = bits = 0
    return runs


def _paint_runs(runs: np.ndarray, target: np.ndarray, value: int, _: int) -> None:
    covered = np.flatnonzero((np.arange(len(runs)) % 2 == 1).repeat(runs))
    columns, rows = np.divmod(covered, len(target))
    target[rows, columns] = value


def _paint_polygon(points: np.ndarray, target: np.ndarray, value: int, _: int) -> None:
    if len(points) < 3:  # A hairline that was traced may have no more.
        cv2.line(target, *points[[0, -1]].astype(int).tolist(), value)
        return
    (packed,) = coco_mask.frPyObjects([points.ravel().tolist()], *target.shape)
    _paint_runs(np.array(_unpacked(packed["counts"].decode()), int), target, value, 0)
