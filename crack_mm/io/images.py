"""Writing pictures."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, PngImagePlugin

from crack_mm.io.files import atomic_path
from crack_mm.io.sidecars import write_sidecars


def write_image(
    path: Path, pixels: np.ndarray, tags: dict[str, str] | None = None, keep_earlier: bool = False
) -> None:
    """Saves (H, W) or (H, W, 3) uint8 pixels; a boolean mask becomes 0 and 255."""
    pixels = pixels.astype(np.uint8) * 255 if pixels.dtype == bool else pixels
    text = PngImagePlugin.PngInfo()
    for key, value in (tags or {}).items():
        text.add_text(key, value)
    with atomic_path(path, keep_earlier) as partial:
        Image.fromarray(pixels).save(partial, compress_level=1, quality=92, pnginfo=text)


@contextmanager
def strip_writer(
    path: Path, shape: tuple[int, int], georeference: dict[str, Any], tags: dict[str, str]
) -> Iterator[Callable[[np.ndarray], None]]:
    """Takes (h, W) uint8 strips from the top down, for a `.tif` or a `.png` file."""
    if path.suffix == ".tif":
        from crack_mm.io.rasters import raster_writer

        with raster_writer(path, shape, georeference, tags) as write:
            yield write
        return
    bands: list[np.ndarray] = []
    yield bands.append
    if georeference:
        write_sidecars(path, georeference)
    write_image(path, np.concatenate(bands), tags)
