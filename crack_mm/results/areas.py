"""A set of a photo's pixels, compressed."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import cv2
import numpy as np
from msgspec import Meta

from crack_mm.measurement.crack import Crack
from crack_mm.ops.bitmask import BitMask
from crack_mm.ops.geometry import grown

MAX_PIXELS = 10_000_000_000  # As for a TIFF.
SURROUNDINGS = 64  # Pixels of the photo that an area's box holds around a crack.
LEEWAY = 8  # Another model's mark of the same crack lies within this many pixels.

Side = Annotated[int, Meta(ge=1, le=MAX_PIXELS)]
Shape = tuple[Side, Side]


@dataclass(frozen=True)
class Area:
    """A box whose left side is a multiple of 8, and its rows at one bit a pixel."""

    top: Annotated[int, Meta(ge=0)]
    left: Annotated[int, Meta(ge=0, multiple_of=8)]
    shape: Shape
    packed: bytes

    @classmethod
    def of(cls, mask: BitMask, top: int = 0, left: int = 0) -> "Area":
        return cls(top, left, mask.shape, zlib.compress(mask.bits.tobytes(), 1))

    @classmethod
    def of_crack(cls, mask: BitMask, crack: Crack, leeway: bool = False) -> "Area":
        """With `leeway`, also the pixels beside the crack that are beside no other."""
        corners = np.array([(crack.left, crack.top), (crack.right, crack.bottom)])
        rows, columns = _box(corners, SURROUNDINGS, mask.shape)
        pixels = mask.crop(rows, columns).astype(np.uint8)
        cv2.floodFill(pixels, None, (crack.x - columns.start, crack.y - rows.start), 2, flags=8)
        own = pixels == 2
        if leeway:
            own |= grown(own, 2 * LEEWAY + 1) & ~grown(pixels == 1, 2 * LEEWAY + 1)
        return cls.of(BitMask.of(own), rows.start, columns.start)

    @classmethod
    def of_line(cls, points: np.ndarray, width: int, shape: tuple[int, int]) -> "Area":
        def draw(canvas: np.ndarray, line: np.ndarray) -> None:
            cv2.polylines(canvas, [line], False, 1, max(1, width - 1))  # OpenCV adds a pixel.

        return cls._drawn(points, width, shape, draw)

    @classmethod
    def of_polygon(cls, points: np.ndarray, shape: tuple[int, int]) -> "Area":
        return cls._drawn(points, 1, shape, lambda canvas, line: cv2.fillPoly(canvas, [line], 1))

    @classmethod
    def _drawn(
        cls, points: np.ndarray, reach: int, shape: tuple[int, int], draw: Callable
    ) -> "Area":
        rows, columns = _box(points, reach, shape)
        canvas = np.zeros((rows.stop - rows.start, columns.stop - columns.start), np.uint8)
        draw(canvas, np.rint(points - (columns.start, rows.start)).astype(np.int32))
        return cls.of(BitMask.of(canvas.view(bool)), rows.start, columns.start)

    @property
    def box(self) -> tuple[slice, slice]:
        height, width = self.shape
        return slice(self.top, self.top + height), slice(self.left, self.left + width)

    def check(self, shape: tuple[int, int]) -> None:
        rows, columns = self.box
        if shape[0] * shape[1] > MAX_PIXELS or rows.stop > shape[0] or columns.stop > shape[1]:
            raise ValueError("an area lies outside its photo")
        self._bytes()

    def mask(self) -> BitMask:
        """The pixels of the box."""
        mask = BitMask(self.shape)
        mask.bits[:] = np.frombuffer(self._bytes(), np.uint8).reshape(mask.bits.shape)
        return mask

    def add_to(self, mask: BitMask) -> None:
        self._part_of(mask)[:] |= self.mask().bits

    def remove_from(self, mask: BitMask) -> None:
        self._part_of(mask)[:] &= ~self.mask().bits

    def _part_of(self, mask: BitMask) -> np.ndarray:
        rows, columns = self.box
        return mask.bits[rows, columns.start // 8 : -(-columns.stop // 8)]

    def _bytes(self) -> bytes:
        size = self.shape[0] * -(-self.shape[1] // 8)
        try:
            bits = zlib.decompressobj().decompress(self.packed, size + 1)
        except zlib.error as error:
            raise ValueError(f"an area cannot be unpacked: {error}") from error
        if len(bits) != size:
            raise ValueError("an area has the wrong number of pixels")
        return bits


def _box(points: np.ndarray, reach: int, shape: tuple[int, int]) -> tuple[slice, slice]:
    last = np.array(shape[::-1]) - 1
    left, top = (points.min(axis=0) - reach).clip(0, last).astype(int).tolist()
    right, bottom = (points.max(axis=0) + reach).clip(0, last).astype(int).tolist()
    return slice(top, bottom + 1), slice(left // 8 * 8, right + 1)
