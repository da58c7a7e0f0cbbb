"""Finding the blank margins of a picture, which a file often does not declare.

A crack's core and an overexposed wall can be as black or as white as a margin. So a margin must
also be wide, lie along the border, and end abruptly at the picture.
"""

import cv2
import numpy as np

from crack_mm.ops.geometry import grown

BLACK, WHITE = 0, 255
THIN = 21  # In pixels. A blank line that is narrower may be a crack.
BLANK = 8  # Levels by which compression may move a blank pixel.
PURE = 2  # The same, for the median of a whole margin.
ABRUPT = 24  # Levels between a margin and the picture beside it.
LEAST_CONTACT = 0.1  # With the border, as a share of the shorter side.
DEEPEST = 1.5  # The area over the square of that contact. A crack from the border has more.


def distance_from(level: int, pixels: np.ndarray) -> np.ndarray:
    """(H, W): the largest difference of any channel of (H, W, 3) uint8 pixels."""
    red, green, blue = cv2.split(cv2.absdiff(pixels, (level,) * 3 + (0,)))
    return cv2.max(cv2.max(red, green), blue)


def has_blank_border(pixels: np.ndarray) -> bool:
    """A quick look, which spares nearly every photo the search."""
    border = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])[None]
    return any((distance_from(level, border) <= PURE).sum() > THIN for level in (BLACK, WHITE))


def find_margins(
    overview: np.ndarray, missing: np.ndarray, step: int, declared: int | None
) -> dict[int, np.ndarray]:
    """For each blank level, the part of the overview in which pixels near that level are no data.

    Args:
        overview: Every `step`-th pixel each way.
        missing: Where the overview is already known to have no data.
        declared: The level that the file calls no data. Any wide area of it counts.
    """
    thin = max(3, THIN // step | 1)
    found = {level: _margins(overview, missing, level, thin) for level in (BLACK, WHITE)}
    if declared is not None:
        areas = _wide_parts((distance_from(declared, overview) == 0) | missing, thin)
        found[declared] = found.get(declared, False) | areas
    return {level: grown(area, thin) for level, area in found.items() if (area & ~missing).any()}


def _margins(overview: np.ndarray, missing: np.ndarray, level: int, thin: int) -> np.ndarray:
    distance = distance_from(level, overview)
    blank = (distance <= BLANK) | missing
    _, parts = cv2.connectedComponents(_wide_parts(blank, thin).view(np.uint8))
    picture = _wide_parts(~blank, 2 * thin + 1, outside=0) if parts.any() else ~blank
    margins = np.zeros_like(blank)
    for number in _along_the_border(parts):
        part = parts == number
        shades = distance[part & ~missing]
        beside = grown(part, thin) & ~grown(part, thin // 3 | 1) & ~blank
        if not shades.size or not beside.any() or np.median(shades) > PURE:
            continue
        if np.mean(picture[beside] & (distance[beside] >= ABRUPT)) >= 0.5:
            margins |= part
    return margins


def _along_the_border(parts: np.ndarray) -> list[int]:
    areas = np.bincount(parts.ravel())
    border = np.concatenate([parts[0], parts[-1], parts[:, 0], parts[:, -1]])
    contacts = np.bincount(border, minlength=len(areas))
    touching = contacts >= LEAST_CONTACT * min(parts.shape)
    touching[parts[[0, 0, -1, -1], [0, -1, 0, -1]]] = True
    touching[0] = False
    return np.flatnonzero(touching & (areas <= DEEPEST * contacts**2)).tolist()


def _wide_parts(mask: np.ndarray, side: int, outside: int = 1) -> np.ndarray:
    """What a square of `side` can cover. Beyond the border the mask counts as `outside`."""
    padded = np.pad(mask.view(np.uint8), side, constant_values=outside)
    opened = cv2.morphologyEx(padded, cv2.MORPH_OPEN, np.ones((side, side), np.uint8))
    return opened[side:-side, side:-side] > 0
