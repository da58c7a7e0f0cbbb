"""Labels and predictions drawn so that a 1 px crack can be seen at any image size."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw

from crack_mm.ops import CRACK, IGNORE
from crack_mm.ops.counts import dilate
from crack_mm.ops.geometry import resize_any, resize_photo

Colour = tuple[int, int, int]
# From Okabe and Ito's palette, which colour-blind readers can tell apart.
FOUND: Colour = (86, 180, 233)
MISSED: Colour = (240, 228, 66)
FALSE_ALARM: Colour = (213, 94, 0)
IGNORED: Colour = (70, 40, 90)
CAPTION = 24


def overlay(
    photo: np.ndarray, layers: Sequence[tuple[np.ndarray, Colour]], side: int
) -> np.ndarray:
    """The dimmed photo, fitted in a square of `side`, under masks in solid colours."""
    picture = _fit(photo, side) // 2 + 20
    for mask, colour in layers:
        picture[resize_any(mask, (picture.shape[0], picture.shape[1]))] = colour
    return picture


def comparison(
    photo: np.ndarray, mask: np.ndarray, target: np.ndarray, tolerance: float
) -> np.ndarray:
    """The photo beside its found, missed and falsely marked pixels, with a legend."""
    label, ignored = target == CRACK, target == IGNORE
    mask = mask & ~ignored
    near_label = dilate(label, tolerance)
    layers = {
        "ignored": (ignored, IGNORED),
        "found": (mask & near_label, FOUND),
        "false alarm": (mask & ~near_label, FALSE_ALARM),
        "missed": (label & ~dilate(mask, tolerance), MISSED),
    }
    side = int(np.clip(2 * max(target.shape), 512, 1536))
    pair = np.hstack([_fit(photo, side), overlay(photo, list(layers.values()), side)])
    picture = Image.new("RGB", (max(pair.shape[1], 512), len(pair) + CAPTION))
    picture.paste(Image.fromarray(pair))
    draw = ImageDraw.Draw(picture)
    for index, (name, (_, colour)) in enumerate(layers.items()):
        left, top = 8 + 120 * index, len(pair) + 5
        draw.rectangle((left, top, left + 14, top + 14), colour)
        draw.text((left + 20, top - 2), name, font_size=15)
    return np.asarray(picture)


def label_tile(photo: np.ndarray, target: np.ndarray, caption: str, side: int) -> np.ndarray:
    """A square of `side` that shows a photo under its label, over a caption."""
    layers = [(target == IGNORE, IGNORED), (target == CRACK, MISSED)]
    tile = Image.new("RGB", (side, side + CAPTION))
    picture = overlay(photo, layers, side - 4)
    tile.paste(Image.fromarray(picture), (2, side - len(picture)))
    ImageDraw.Draw(tile).text((4, side + 2), caption, font_size=13)
    return np.asarray(tile)


def contact_sheet(tiles: Sequence[np.ndarray], columns: int = 6) -> np.ndarray:
    columns = min(columns, len(tiles))
    padded = [*tiles, *[np.zeros_like(tiles[0])] * (-len(tiles) % columns)]
    return cv2.vconcat(
        [cv2.hconcat(padded[i : i + columns]) for i in range(0, len(padded), columns)]
    )


def _fit(photo: np.ndarray, side: int) -> np.ndarray:
    height, width = (max(1, round(n * side / max(photo.shape[:2]))) for n in photo.shape[:2])
    return resize_photo(photo, (height, width))
