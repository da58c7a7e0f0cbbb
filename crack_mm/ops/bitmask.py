"""A mask at one bit a pixel, so that a whole orthomosaic's fits in memory."""

from collections.abc import Callable, Iterator

import numpy as np

ReadRows = Callable[[slice], np.ndarray]
BAND_PIXELS = 1 << 23


def row_bands(shape: tuple[int, int], least: int = 512) -> Iterator[slice]:
    """Strips that cover an image, each small enough to work on whole."""
    height = least * max(1, BAND_PIXELS // (least * shape[1]))
    return (slice(top, min(top + height, shape[0])) for top in range(0, shape[0], height))


class BitMask:
    """Filled from the top with `append`, and read by slices of rows or at points."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self.shape = shape
        self.bits = np.zeros((shape[0], -(-shape[1] // 8)), np.uint8)
        self._filled = 0

    @classmethod
    def of(cls, mask: np.ndarray) -> "BitMask":
        packed = cls((mask.shape[0], mask.shape[1]))
        packed.append(mask)
        return packed

    def append(self, band: np.ndarray) -> None:
        self.bits[self._filled : self._filled + len(band)] = np.packbits(band, axis=1)
        self._filled += len(band)

    def __getitem__(self, rows: slice) -> np.ndarray:
        return np.unpackbits(self.bits[rows], axis=1, count=self.shape[1]).view(bool)

    def any(self) -> bool:
        return bool(self.bits.any())

    def copy(self) -> "BitMask":
        twin = BitMask(self.shape)
        twin.bits[:] = self.bits
        return twin

    def crop(self, rows: slice, columns: slice) -> np.ndarray:
        """Unpacks no more than it must."""
        first = columns.start // 8
        part = np.unpackbits(self.bits[rows, first : -(-columns.stop // 8)], axis=1).view(bool)
        return part[:, columns.start - 8 * first : columns.stop - 8 * first]

    def at_points(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return (self.bits[rows, columns >> 3] & (128 >> (columns & 7))) > 0

    def set_points(self, rows: np.ndarray, columns: np.ndarray) -> None:
        np.bitwise_or.at(self.bits, (rows, columns >> 3), (128 >> (columns & 7)).astype(np.uint8))

    def at(self, x: float, y: float) -> bool:
        """Whether the pixel whose centre is nearest is set. Outside the image none is."""
        row, column = round(y), round(x)
        inside = 0 <= row < self.shape[0] and 0 <= column < self.shape[1]
        return inside and bool(self.bits.item(row, column >> 3) & 128 >> (column & 7))
