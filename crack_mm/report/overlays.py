"""Labels and predictions drawn so that a 1 px crack can be seen at any image size."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw

from crack_mm.io.photos import Photo
from crack_mm.measurement.crack import Crack
from crack_mm.ops import CRACK, IGNORE
from crack_mm.ops.bitmask import BitMask, row_bands
from crack_mm.ops.counts import dilate
from crack_mm.ops.geometry import resize_any, resize_photo, shrink_in_strips

Colour = tuple[int, int, int]
# From Okabe and Ito's palette, which colour-blind readers can tell apart.
FOUND: Colour = (86, 180, 233)
MISSED: Colour = (240, 228, 66)
FALSE_ALARM: Colour = (213, 94, 0)
MARKED: Colour = (255, 70, 0)
IGNORED: Colour = (70, 40, 90)
CAPTION = 24
PREVIEW_SIDE = 2048
NUMBERED = 50  # More numbers would hide the photo.


def overlay(
    photo: np.ndarray, layers: Sequence[tuple[np.ndarray, Colour]], side: int
) -> np.ndarray:
    """The dimmed photo, fitted in a square of `side`, under masks in solid colours."""
    picture = _fit(photo, side) // 2 + 20
    for mask, colour in layers:
        picture[resize_any(mask, (picture.shape[0], picture.shape[1]))] = colour
    return picture


def preview_of(photo: Photo) -> np.ndarray:
    """The bare photo, at most `PREVIEW_SIDE` long."""
    return shrink_in_strips(photo.viewed, photo.shape, PREVIEW_SIDE)


def marked_overlay(preview: np.ndarray, mask: BitMask, cracks: Sequence[Crack]) -> np.ndarray:
    """A thin line goes round each crack, which itself stays in view."""
    picture, zoom = preview.copy(), preview.shape[1] / mask.shape[1]
    marked = np.zeros(picture.shape[:2], np.uint8)
    for band in row_bands(mask.shape):
        rows, columns = np.divmod(np.flatnonzero(mask[band]), mask.shape[1])
        rows = (rows + band.start) * len(picture) // mask.shape[0]
        marked[rows, columns * picture.shape[1] // mask.shape[1]] = 1
    outlines, _ = cv2.findContours(cv2.dilate(marked, None), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(picture, outlines, -1, MARKED)
    size = float(np.clip(max(picture.shape) / 1800, 0.45, 0.9))
    for number, place in spaced_numbers(cracks, zoom, 60 * size):
        _draw_number(picture, str(number), place, size)
    return picture


def spaced_numbers(cracks: Sequence[Crack], zoom: float, gap: float) -> list[tuple[int, complex]]:
    """The longest cracks' numbers and places, less those that would cover another."""
    placed: list[tuple[int, complex]] = []
    for crack in cracks[:NUMBERED]:
        place = zoom * complex(crack.x, crack.y)
        if all(abs(place - other) > gap for _, other in placed):
            placed.append((crack.crack, place))
    return placed


def _draw_number(picture: np.ndarray, text: str, place: complex, size: float) -> None:
    """Beside the point, so that the crack stays in view, and never outside the picture."""
    font = cv2.FONT_HERSHEY_SIMPLEX
    (width, height), _ = cv2.getTextSize(text, font, size, 1)
    left = max(0, min(int(place.real) + 7, picture.shape[1] - width - 2))
    bottom = min(int(place.imag) + 7 + height, len(picture) - 2)
    for shift, colour in ((1, (0, 0, 0)), (-1, (0, 0, 0)), (0, MISSED)):
        cv2.putText(
            picture, text, (left + shift, bottom + shift), font, size, colour, 1, cv2.LINE_AA
        )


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
