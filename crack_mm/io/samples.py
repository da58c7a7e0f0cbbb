"""What a decoder gives: a picture's values as they are stored."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PIL import Image

MAX_PIXELS = 250_000_000  # Of a picture that is held whole.


@dataclass(frozen=True)
class Samples:
    """`colour` is (h, W, 1) grey or (h, W, 3) RGB. `alpha` is (h, W), and 0 where nothing is."""

    colour: np.ndarray
    alpha: np.ndarray | None = None

    def __getitem__(self, index: Any) -> "Samples":
        return Samples(self.colour[index], None if self.alpha is None else self.alpha[index])

    @classmethod
    def of_array(cls, array: np.ndarray) -> "Samples":
        """Of grey or RGB, either of which may have alpha as its last channel."""
        array = np.atleast_3d(array)
        if array.shape[2] in (2, 4):
            return cls(array[..., :-1], array[..., -1])
        return cls(array)

    @classmethod
    def of_image(cls, image: Image.Image) -> "Samples":
        if image.mode[0] in "IF":
            values = np.asarray(image)
            clear = image.info.get("transparency")
            return cls(values[..., None], None if clear is None else (values != clear).view("u1"))
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        mode += "A" if image.has_transparency_data else ""
        return cls.of_array(np.asarray(image if image.mode == mode else image.convert(mode)))

    def upright(self, orientation: int) -> "Samples":
        """Turned and mirrored as EXIF's `orientation`, from 1 to 8, asks."""

        def turn(array: np.ndarray) -> np.ndarray:
            array = array.swapaxes(0, 1) if orientation >= 5 else array
            array = array[:, ::-1] if orientation in (2, 3, 6, 7) else array
            array = array[::-1] if orientation in (3, 4, 7, 8) else array
            return np.ascontiguousarray(array)

        return Samples(turn(self.colour), None if self.alpha is None else turn(self.alpha))


@dataclass
class Header:
    """What is known of a file before it is decoded.

    Attributes:
        shape: (H, W) as stored, before any turn.
        pictures: How many the file holds, less thumbnails and overviews.
        no_data: The value that the file declares to mean nothing.
        georeference: What `rasterio.open` needs to put another file in the same place.
    """

    shape: tuple[int, int]
    tags: dict[str, Any] = field(default_factory=dict)
    pictures: int = 1
    no_data: float | None = None
    georeference: dict[str, Any] = field(default_factory=dict)
