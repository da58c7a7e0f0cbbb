"""The photos for a report that is one file, small enough to send."""

from collections.abc import Sequence

import cv2
import numpy as np

from crack_mm.io.photos import read_preview
from crack_mm.ops.geometry import shrink_in_strips
from crack_mm.progress import map_ahead, progress_bar
from crack_mm.report.summary import Row
from crack_mm.results.folder import ResultFolder

TOTAL_BYTES = 60_000_000
SMALLEST_SIDE = 400
QUALITY = 75


def small_jpegs(folder: ResultFolder, rows: Sequence[Row], side: int) -> dict[int, bytes]:
    """By the rows' numbers. The more photos there are, the further below `side` they shrink."""
    budget = TOTAL_BYTES / max(len(rows), 1)
    side = int(np.clip(2.2 * np.sqrt(budget * 4 / 3), SMALLEST_SIDE, side))

    def shrink(row: Row) -> bytes:
        path = folder.path("previews", row.entry)
        if not path.is_file():
            return b""
        pixels, _ = read_preview(path, side * 3 // 4)
        jpeg = _encode(pixels, side)
        if len(jpeg) > budget:
            longest = min(side, max(pixels.shape))
            jpeg = _encode(pixels, max(SMALLEST_SIDE, int(longest * np.sqrt(budget / len(jpeg)))))
        return jpeg

    found = {}
    with progress_bar("Placing photos", len(rows)) as advance:
        for row, jpeg in zip(rows, map_ahead(shrink, rows), strict=True):
            found[row.number] = jpeg
            advance(1)
    return {number: jpeg for number, jpeg in found.items() if jpeg}


def as_jpeg(pixels: np.ndarray, quality: int = QUALITY) -> bytes:
    settings = [cv2.IMWRITE_JPEG_QUALITY, quality]
    return cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), settings)[1].tobytes()


def _encode(pixels: np.ndarray, side: int) -> bytes:
    return as_jpeg(shrink_in_strips(pixels.__getitem__, (len(pixels), pixels.shape[1]), side))
