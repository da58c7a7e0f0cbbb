"""The one way to read a photo: its pixels in 8 bits, and which of them hold no data."""

import math
import os
from collections.abc import Callable
from copy import copy
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from crack_mm.errors import InputError
from crack_mm.io.exif import exif_of_image
from crack_mm.io.samples import Samples
from crack_mm.io.sources import Source
from crack_mm.ops.bitmask import row_bands
from crack_mm.ops.gaps import FRINGE, fill_gaps, with_fringe
from crack_mm.ops.levels import to_8_bits, white_level
from crack_mm.ops.margins import distance_from, find_margins, has_blank_border
from crack_mm.progress import map_ahead

OVERVIEW_PIXELS = 4_000_000
RINGING = 32  # Levels by which compression and resampling move a margin near its edge.
ALL_ROWS = slice(None)

AnyPhoto = str | os.PathLike | np.ndarray | Image.Image


class Photo:
    """Gives any rows. Brightness and margins are decided once, on an overview of the whole.

    Attributes:
        held: The pixels and gaps of a photo that is held whole.
    """

    def __init__(
        self,
        shape: tuple[int, int],
        read: Callable[[slice], Samples],
        no_data: float | None = None,
        hold: bool = False,
    ) -> None:
        self.shape, self._read, self._no_data = shape, read, no_data
        self._step = math.ceil(math.sqrt(shape[0] * shape[1] / OVERVIEW_PIXELS))
        self._white, self._opaque = 255.0, 0.0
        self._impossible: float | None = None  # A no-data value beyond black and white.
        self._margins: dict[int, np.ndarray] = {}
        self._may_have_gaps = False
        self.held: tuple[np.ndarray, np.ndarray | None] | None = None
        if not (hold and self._is_plain(read(ALL_ROWS))):
            self._look_over()
        if hold:
            self.held = self.read()
            del self._read  # Deep samples are no longer needed.

    @classmethod
    def open(cls, source: Source) -> "Photo":
        if source.in_strips:
            return cls(source.shape, source.strip, source.header.no_data)
        return cls.of(source.whole(), source.header.no_data)

    @classmethod
    def of(cls, samples: Samples, no_data: float | None = None) -> "Photo":
        shape = samples.colour.shape
        return cls((shape[0], shape[1]), samples.__getitem__, no_data, hold=True)

    def with_gaps(self, more: np.ndarray) -> "Photo":
        pixels, gaps = self.read()
        photo = copy(self)
        photo.held = pixels, more if gaps is None else gaps | more
        return photo

    def read(self, rows: slice = ALL_ROWS) -> tuple[np.ndarray, np.ndarray | None]:
        """(h, W, 3) uint8 RGB, and the pixels in and along gaps, or None if there is no gap."""
        if self.held:
            pixels, gaps = self.held
            return pixels[rows], None if gaps is None else gaps[rows]
        start, stop, _ = rows.indices(self.shape[0])
        wider = slice(max(0, start - FRINGE), min(stop + FRINGE, self.shape[0]))
        own = slice(start - wider.start, stop - wider.start)
        samples = self._read(wider)
        pixels = self._to_rgb(samples.colour)
        found = [*self._missing(samples), *self._in_margins(pixels, wider)]
        if not any(part.any() for part in found):
            return pixels[own], None
        return pixels[own], with_fringe(~np.logical_or.reduce(found))[own]

    def gaps(self, rows: slice = ALL_ROWS) -> np.ndarray | None:
        return self.read(rows)[1] if self.held or self._may_have_gaps else None

    def filled(self, rows: slice = ALL_ROWS) -> np.ndarray:
        """What a network is shown: the pixels, with the gaps painted over."""
        pixels, gaps = self.read(rows)
        return pixels if gaps is None else fill_gaps(pixels.copy(), gaps)

    def viewed(self, rows: slice = ALL_ROWS) -> np.ndarray:
        """What a person is shown: the pixels, with the gaps in plain grey."""
        pixels, gaps = self.read(rows)
        return pixels if gaps is None else np.where(gaps[..., None], np.uint8(128), pixels)

    def _is_plain(self, samples: Samples) -> bool:
        if samples.colour.dtype != np.uint8 or samples.alpha is not None:
            return False
        return self._no_data is None and not has_blank_border(self._to_rgb(samples.colour))

    def _look_over(self) -> None:
        overview = self._overview()
        if overview.alpha is not None:
            self._opaque = float(np.nan_to_num(overview.alpha).max())
        colour = overview.colour
        missing = np.logical_or.reduce([np.zeros(colour.shape[:2], bool), *self._missing(overview)])
        if colour.dtype != np.uint8:
            known = ~missing & (colour != self._no_data).any(axis=2)
            self._white = white_level(colour[known])
        declared = None
        if self._no_data is not None and 0 <= self._no_data <= self._white:
            declared = round(255 * self._no_data / self._white)
        elif self._no_data is not None:
            self._impossible = self._no_data
            missing |= (colour == self._no_data).all(axis=2)
        self._margins = find_margins(self._to_rgb(colour), missing, self._step, declared)
        is_plain = colour.dtype.kind == "u" and overview.alpha is None and self._no_data is None
        self._may_have_gaps = bool(self._margins) or not is_plain

    def _overview(self) -> Samples:
        rows, columns = map(self._sampled, self.shape)

        def sample(band: slice) -> Samples:
            own = rows[(rows >= band.start) & (rows < band.stop)] - band.start
            return self._read(band)[np.ix_(own, columns)]

        parts = list(map_ahead(sample, row_bands(self.shape)))
        alphas = [part.alpha for part in parts if part.alpha is not None]
        colour = np.concatenate([part.colour for part in parts])
        return Samples(colour, np.concatenate(alphas) if alphas else None)

    def _sampled(self, length: int) -> np.ndarray:
        """Every step-th index, and the last, where a thin margin would be."""
        return np.r_[0 : length - 1 : self._step, length - 1]

    def _to_rgb(self, colour: np.ndarray) -> np.ndarray:
        pixels = colour if colour.dtype == np.uint8 else to_8_bits(colour, self._white)
        if pixels.shape[2] == 1:
            return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
        return np.ascontiguousarray(pixels)

    def _missing(self, samples: Samples) -> list[np.ndarray]:
        """Where the file itself says that nothing is, in a way that no surface could."""
        found: list[Any] = []
        colour = samples.colour
        if samples.alpha is not None:
            found.append(~(samples.alpha > self._opaque / 2))
        if colour.dtype.kind == "f":
            found.append(~np.isfinite(colour).all(axis=2))
        if colour.dtype.kind in "fi":  # Such as -9999. Noise around black is not that low.
            found.append((colour < -1).all(axis=2))
        if self._impossible is not None:
            found.append((colour == self._impossible).all(axis=2))
        return found

    def _in_margins(self, pixels: np.ndarray, rows: slice) -> list[np.ndarray]:
        found = []
        for level, area in self._margins.items():
            cells = area[np.arange(rows.start, rows.stop) // self._step]
            if cells.any():
                near = cells.repeat(self._step, axis=1)[:, : self.shape[1]]
                found.append(near & (distance_from(level, pixels) <= RINGING))
        return found


def read_photo(path: Path) -> np.ndarray:
    """(H, W, 3) uint8 RGB, turned as a viewer shows it, with its gaps painted over."""
    return as_photo(path).filled()


def read_preview(path: Path, side: int) -> tuple[np.ndarray, tuple[int, int]]:
    """The photo with at least `side` pixels each way if it has them, and its full (H, W).

    A JPEG decodes several times faster this way, and a truncated one is still noticed.
    """
    source = Source(path)
    pixels, _ = Photo.of(source.whole(side), source.header.no_data).read()
    return pixels, source.shape


def open_photo(image: AnyPhoto) -> tuple[Photo, dict[str, Any]]:
    """A photo of any size, and its georeferencing."""
    if isinstance(image, str | os.PathLike):
        source = Source(Path(image).expanduser())
        return Photo.open(source), source.georeference
    return as_photo(image), {}


def as_photo(image: "AnyPhoto | Photo") -> Photo:
    """A file, held whole. An array, grey, RGB or RGBA, follows the same rules."""
    if isinstance(image, Photo):
        return image
    if isinstance(image, str | os.PathLike):
        source = Source(Path(image).expanduser())
        return Photo.of(source.whole(), source.header.no_data)
    if isinstance(image, Image.Image):
        image.load()
        return Photo.of(Samples.of_image(image).upright(exif_of_image(image).orientation))
    array = np.asarray(image)
    has_channels = array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)
    if not has_channels or not array.size or array.dtype.kind not in "uif":
        raise InputError(
            f"An array of shape {array.shape} and type {array.dtype} is not a photo. Give "
            "numbers as (height, width) or (height, width, channels), with colours in RGB order."
        )
    return Photo.of(Samples.of_array(array))
