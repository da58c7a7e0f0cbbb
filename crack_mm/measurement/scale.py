"""How large a photo's pixels are on the surface. Points are complex: x + iy."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np

from crack_mm.errors import InputError
from crack_mm.io.scale_table import PixelSize

Corners = tuple[float, float, float, float, float, float, float, float]  # Clockwise, as x and y.
ScaleSource = Literal["none", "flag", "table", "marker", "georeferencing", "review"]

CORNER_ERROR = 0.15  # In pixels, for nine in ten of a marker's corners.
PRINT_ERROR = 0.005  # A share of its side.
NEAR_HORIZON = 0.05  # Depth is taken to grow to at most the inverse of this times the marker's.


@dataclass(frozen=True)
class Scale:
    """Either one `pixel` size, or the perspective of a square marker.

    Attributes:
        pixel: A pixel's width and height in the unit; with a marker, at the marker.
        error: How far `pixel` may be off, as a share of it.
    """

    source: ScaleSource = "none"
    pixel: PixelSize = (1.0, 1.0)
    error: float = 0.0
    marker: Corners | None = None
    marker_mm: float = 0.0

    def __post_init__(self) -> None:
        if not all(1e-9 < side < 1e9 for side in self.pixel):
            raise InputError(f"A pixel cannot be {self.pixel} mm. Give a positive size.")

    @classmethod
    def given(cls, mm_per_px: float | PixelSize | None, source: ScaleSource = "flag") -> "Scale":
        if mm_per_px is None:
            return cls()
        sides = np.ravel(mm_per_px)
        if sides.dtype.kind not in "uif" or len(sides) not in (1, 2):
            raise InputError(f"mm_per_px is {mm_per_px!r}. Give a number, or a pair of them.")
        return cls(source, (float(sides[0]), float(sides[-1])))

    @classmethod
    def of_marker(cls, corners: Corners, side: float) -> "Scale":
        scale = cls("marker", error=PRINT_ERROR, marker=corners, marker_mm=side)
        across, down = scale.steps(corner_points(corners).mean(keepdims=True))
        return replace(scale, pixel=(float(abs(across[0])), float(abs(down[0]))))

    @property
    def unit(self) -> str:
        return "px" if self.source == "none" else "mm"

    def on_surface(self, points: np.ndarray) -> np.ndarray:
        """Points in the unit, as seen from straight ahead."""
        if self.marker is None:
            return points.real * self.pixel[0] + 1j * points.imag * self.pixel[1]
        return self.marker_mm * _in_marker_sides(corner_points(self.marker), points)

    def pixel_area(self, points: np.ndarray) -> np.ndarray:
        across, down = self.steps(points)
        return abs((across.conjugate() * down).imag)

    def across(self, points: np.ndarray, tangents: np.ndarray) -> np.ndarray:
        """What one pixel of width comes to, for a crack that runs along the unit `tangents`."""
        across, down = self.steps(points)
        along = abs(across * tangents.real + down * tangents.imag)
        return abs((across.conjugate() * down).imag) / along

    def relative_error(self, points: np.ndarray) -> np.ndarray:
        """A slight error in a marker's corners tilts the surface, which tells more far from it."""
        variance = np.full(points.shape, self.error**2)
        if self.marker is not None:
            area = self.pixel_area(points)
            for corners in np.array(self.marker) + CORNER_ERROR * np.eye(8):
                moved = replace(self, marker=tuple(corners))
                variance += (np.log(moved.pixel_area(points) / area) / 2) ** 2
        return np.sqrt(variance)

    def steps(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """On the surface, those of one pixel across and one down."""
        here = self.on_surface(points)
        return self.on_surface(points + 1) - here, self.on_surface(points + 1j) - here

    def __str__(self) -> str:
        if self.source == "none":
            return "none, so figures are in pixels"
        sides = self.pixel[:1] if math.isclose(*self.pixel, rel_tol=1e-3) else self.pixel
        return f"{' x '.join(f'{side:.4g}' for side in sides)} mm a pixel, {ORIGINS[self.source]}"


ORIGINS = {
    "none": "with no scale",
    "flag": "as given",
    "table": "from the table of scales",
    "marker": "from a marker",
    "georeferencing": "from georeferencing",
    "review": "set in review",
}


def corner_points(corners: Corners) -> np.ndarray:
    return np.array(corners, float).view(complex)


def _in_marker_sides(corners: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Undoes the perspective. At the marker, the photo's rows keep their direction."""
    middle = corners.mean()
    seen = (corners - middle).astype(np.complex64).view(np.float32).reshape(4, 2)
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32) - 0.5
    matrix = cv2.getPerspectiveTransform(seen, square)
    offsets = points - middle
    x, y, depth = (row[0] * offsets.real + row[1] * offsets.imag + row[2] for row in matrix)
    rows = complex(matrix[0, 0], matrix[1, 0])
    return (x + 1j * y) / depth.clip(min=NEAR_HORIZON) * abs(rows) / rows
