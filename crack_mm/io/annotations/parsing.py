"""What the readers share: their limits, and errors that name the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from crack_mm.errors import InputError
from crack_mm.io.samples import MAX_PIXELS

MAX_OVERSHOOT = 0.5  # Tools let a point stray past the image's edge, but not by this many sizes.
MAX_OUTLINE = 1_000  # The length of one shape's outline, in image sizes.
MAX_LIST_BYTES = 1 << 20  # Of a list of classes.
MAX_TEXT_BYTES = 64 << 20  # Of a YOLO label or a list of photos.


@contextmanager
def parsing(where: object, kind: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise InputError(f"{where} is not valid {kind}: {error} is missing.") from error
    except RecursionError as error:
        raise InputError(f"{where} is not valid {kind}: it is nested too deeply.") from error
    except (
        *(ArithmeticError, AttributeError, IndexError, OSError, SyntaxError),
        *(TypeError, ValueError, yaml.YAMLError),
    ) as error:
        raise InputError(f"{where} is not valid {kind}: {error}") from error


def read_text(path: Path, most_bytes: int) -> str:
    if path.stat().st_size > most_bytes:
        raise ValueError(f"it is over {most_bytes >> 20} MiB")
    return path.read_text("utf-8-sig")


def image_shape(height: Any, width: Any) -> tuple[int, int]:
    shape = int(height), int(width)
    if min(shape) < 1 or shape[0] * shape[1] > MAX_PIXELS:
        raise ValueError(f"an image's size must be from 1 px to {MAX_PIXELS // 10**6} megapixels")
    return shape


def class_name(name: Any) -> str:
    if isinstance(name, list | dict):
        raise ValueError("a class name is a list, not text")
    return str(name)


def points_in(shape: tuple[int, int], coordinates: Any) -> np.ndarray:
    """(K, 2) x and y."""
    points = np.array(coordinates, float).reshape(-1, 2)
    shares = points / shape[::-1]
    if not (np.abs(shares - 0.5) <= 0.5 + MAX_OVERSHOOT).all():
        raise ValueError("a point lies far outside the image")
    if np.abs(np.diff(shares, axis=0)).sum() > MAX_OUTLINE:
        raise ValueError(f"an outline is over {MAX_OUTLINE:,} times as long as the image")
    return points
