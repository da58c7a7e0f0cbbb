"""Finding printed ArUco markers in a photo, to a small part of a pixel."""

from collections.abc import Sequence
from contextlib import suppress

import cv2
import numpy as np

from crack_mm.measurement.scale import Corners

CELLS = 6  # Across a marker, with its black border.
MARKERS = 50
SEARCH_SIDE = 1600  # Photos are searched at this size first.
SMALLEST_SIDE = 24  # In pixels.
MARGIN = 1.6  # A marker with its white margin, as a multiple of its side.
_CELL = 16  # Pixels of a cell, in the pattern that is fitted.
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)


def marker_cells(number: int) -> np.ndarray:
    """(6, 6): 0 for a black cell, and 255 for a white one."""
    return _dictionary().generateImageMarker(number, CELLS)


def find_markers(pixels: np.ndarray) -> list[Corners]:
    """The corners of each marker's black square in an RGB photo, the largest first."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    shrink = -(-max(grey.shape) // SEARCH_SIDE)
    found = _detect(grey, shrink) or (_detect(grey, 1) if shrink > 1 else [])
    fitted = (_fit(grey, corners, number) for corners, number in found)
    largest_first = sorted((c for c in fitted if c is not None), key=cv2.contourArea, reverse=True)
    return [tuple(corners.ravel().tolist()) for corners in largest_first]


def marker_areas(markers: Sequence[Corners], shape: tuple[int, int]) -> np.ndarray:
    """(H, W): the pixels that the markers and their margins hide."""
    hidden = np.zeros(shape, np.uint8)
    for marker in markers:
        to_photo = cv2.getPerspectiveTransform(_SQUARE, np.array(marker, np.float32).reshape(4, 2))
        outline = cv2.perspectiveTransform((_SQUARE[None] - 0.5) * MARGIN + 0.5, to_photo)
        cv2.fillPoly(hidden, outline.round().astype(np.int32), 1)
    return hidden.view(bool)


def _dictionary() -> "cv2.aruco.Dictionary":
    return cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)


def _detect(grey: np.ndarray, shrink: int) -> list[tuple[np.ndarray, int]]:
    if min(grey.shape) < SMALLEST_SIDE * shrink:
        return []
    small = cv2.resize(grey, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    settings = cv2.aruco.DetectorParameters()
    settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    settings.minMarkerPerimeterRate = 3 * SMALLEST_SIDE / max(small.shape)
    corners, numbers, _ = cv2.aruco.ArucoDetector(_dictionary(), settings).detectMarkers(small)
    return [
        ((own.reshape(4, 2) + 0.5) * shrink - 0.5, int(number))
        for own, number in zip(corners, np.ravel(numbers), strict=False)
    ]


def _fit(grey: np.ndarray, corners: np.ndarray, number: int) -> np.ndarray | None:
    """Fits the whole pattern, whose many edges fix the perspective better than four corners.

    None if it does not fit, as for a dark stone that only reads as a marker.
    """
    rim = _CELL // 2
    cells = marker_cells(number).repeat(_CELL, axis=0).repeat(_CELL, axis=1)
    pattern = np.pad(cells, rim, constant_values=255).astype(np.float32)
    square = _SQUARE * len(cells) + rim - 0.5
    side = np.sqrt(cv2.contourArea(corners))
    zoom = min(1.0, len(cells) / side)
    corner = (corners.min(axis=0) - side / 2).clip(min=0).astype(int)
    far_corner = (corners.max(axis=0) + side / 2).astype(int)
    crop = grey[corner[1] : far_corner[1], corner[0] : far_corner[0]].astype(np.float32)
    crop = cv2.resize(crop, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    in_crop = ((corners - corner + 0.5) * zoom - 0.5).astype(np.float32)
    warp = cv2.getPerspectiveTransform(square, in_crop).astype(np.float32)
    until = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-6
    with suppress(cv2.error):
        fit, warp = cv2.findTransformECC(pattern, crop, warp, cv2.MOTION_HOMOGRAPHY, until, None, 5)
        if fit > 0.8:
            in_crop = cv2.perspectiveTransform(square[None], warp)[0]
            return ((in_crop + 0.5) / zoom - 0.5 + corner).astype(np.float32)
    return None
