"""LabelMe, COCO and YOLO files as drawings."""

import base64
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from PIL import Image
from pycocotools import mask as coco_mask

from crack_mm.errors import InputError
from crack_mm.io.drawings import Drawing, Shape

# Tools let a point stray past the image's edge, but not by this many image sizes.
MAX_OVERSHOOT = 0.5


@contextmanager
def _parsing(where: object, kind: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise InputError(f"{where} is not valid {kind}: {error} is missing.") from error
    except (AttributeError, OSError, TypeError, ValueError, yaml.YAMLError) as error:
        raise InputError(f"{where} is not valid {kind}: {error}") from error


def _outline(name: str, coordinates: Any, shape: tuple[int, int], is_line: bool = False) -> Shape:
    points = np.array(coordinates, float).reshape(-1, 2)
    if not (np.abs(points / shape[::-1] - 0.5) <= 0.5 + MAX_OVERSHOOT).all():
        raise ValueError("a point lies far outside the image")
    return Shape(name, points, is_line or len(points) < 3)


def read_labelme(path: Path, content: dict) -> Drawing:
    with _parsing(path, "LabelMe"):
        shape = int(content["imageHeight"]), int(content["imageWidth"])
        return Drawing(path, tuple(_labelme_shape(s, shape) for s in content["shapes"]), shape)


def _labelme_shape(entry: dict, shape: tuple[int, int]) -> Shape:
    name, points, kind = entry["label"], entry["points"], entry.get("shape_type") or "polygon"
    if kind in ("point", "points"):
        return Shape(name)
    if kind == "mask":
        canvas = Image.new("L", shape[::-1])
        patch = Image.open(BytesIO(base64.b64decode(entry["mask"])))
        canvas.paste(patch, (int(points[0][0]), int(points[0][1])))
        return Shape(name, rle=coco_mask.encode(np.asfortranarray(canvas).clip(max=1)))
    if kind == "rectangle" and len(points) == 2:
        (left, top), (right, bottom) = points
        points = [(left, top), (right, top), (right, bottom), (left, bottom)]
    elif kind == "circle":
        centre, rim = np.array(points, float)
        angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
        points = centre + np.linalg.norm(rim - centre) * np.c_[np.cos(angles), np.sin(angles)]
    return _outline(name, points, shape, is_line=kind in ("line", "linestrip"))


def read_coco(path: Path, content: dict) -> tuple[list[tuple[str, Drawing]], list[str]]:
    """Each image's `file_name` with its drawing, and the names of the categories."""
    with _parsing(path, "COCO"):
        names = {category["id"]: category["name"] for category in content["categories"]}
        images = {image["id"]: image for image in content["images"]}
        if len(images) < len(content["images"]):
            raise ValueError("two images have the same id")
        sizes = {key: (int(image["height"]), int(image["width"])) for key, image in images.items()}
        shapes: dict[Any, list[Shape]] = defaultdict(list)
        for entry in content["annotations"]:
            key, name = entry["image_id"], names[entry["category_id"]]
            shapes[key] += _coco_shapes(name, entry.get("segmentation"), sizes[key])
        drawings = [
            (image["file_name"].replace("\\", "/"), Drawing(path, tuple(shapes[key]), sizes[key]))
            for key, image in images.items()
        ]
        return drawings, list(names.values())


def _coco_shapes(name: str, segmentation: Any, shape: tuple[int, int]) -> list[Shape]:
    if not segmentation:
        return [Shape(name)]
    if isinstance(segmentation, dict):
        if tuple(segmentation["size"]) != shape:
            raise ValueError("a run-length mask differs in size from its image")
        return [Shape(name, rle={"size": list(shape), "counts": segmentation["counts"]})]
    polygons = segmentation if isinstance(segmentation[0], list) else [segmentation]
    return [_outline(name, polygon, shape) for polygon in polygons]


def read_yolo_names(path: Path) -> dict[int, str]:
    """The class names in a `data.yaml` or a `classes.txt`."""
    with _parsing(path, "as a list of YOLO classes"):
        if path.suffix == ".txt":
            return dict(enumerate(path.read_text("utf-8-sig").strip().splitlines()))
        names = (yaml.safe_load(path.read_bytes()) or {}).get("names") or []
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        return {int(number): str(name) for number, name in pairs}


def read_yolo(path: Path, names: Mapping[int, str]) -> Drawing:
    """Each line is a class number and a polygon, in fractions of the image's width and height."""
    with _parsing(path, "YOLO"):
        lines = path.read_text("utf-8-sig").splitlines()
    shapes = []
    for number, line in enumerate(lines, 1):
        with _parsing(f"{path}, line {number},", "YOLO"):
            if fields := [float(field) for field in line.partition("#")[0].split()]:
                shapes.append(_yolo_shape(fields, names))
    return Drawing(path, tuple(shapes))


def _yolo_shape(fields: list[float], names: Mapping[int, str]) -> Shape:
    index, coordinates = fields[0], fields[1:]
    if not index.is_integer() or len(coordinates) < 4 or len(coordinates) % 2:
        raise ValueError("expected a class number and then x y pairs")
    if names and index not in names:
        raise ValueError(f"class {index:g} is not among the names {dict(names)}")
    name = names.get(int(index), f"{index:g}")
    return Shape(name) if len(coordinates) == 4 else _outline(name, coordinates, (1, 1))
