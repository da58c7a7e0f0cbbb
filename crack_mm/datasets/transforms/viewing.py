"""Transforms that show a surface from elsewhere, in another light, or through another lens."""

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from crack_mm.datasets.transforms.augmenting import CRACK_TRIES, next_generator
from crack_mm.datasets.transforms.painting import to_bytes
from crack_mm.ops import CRACK
from crack_mm.ops.geometry import SYMMETRIES, apply_symmetry, resize_photo, resize_target
from crack_mm.ops.thinning import thin
from crack_mm.synthetic.camera import recoloured, through_lens
from crack_mm.synthetic.noise import blur, log_uniform


@TRANSFORMS.register_module()
class RandomView(BaseTransform):
    """Cuts a square of `size` from `img` and `gt_seg_map`, from near or far, under any symmetry.

    Unlike `RandomZoomCrop`, it mirrors the label with the photo where that is too small, so a
    distant view of a small photo still fills the square.

    Args:
        zoom: The range of magnification, drawn evenly on a log scale.
        slant: The most that one axis is shortened by, as on a road that leads away.
        on_crack: The share of squares that are drawn again until they hold a crack.
        on_correction: The share that show where a person has corrected a model, in such a photo.
        large_zoom: Takes the place of `zoom` for a photo of over a megapixel.
    """

    def __init__(
        self,
        size: int,
        zoom: tuple[float, float],
        slant: float = 1.3,
        on_crack: float = 0,
        on_correction: float = 0,
        large_zoom: tuple[float, float] | None = None,
    ) -> None:
        self.size = size
        self.zoom = zoom
        self.slant = slant
        self.on_crack = on_crack
        self.on_correction = on_correction
        self.large_zoom = large_zoom or zoom

    def transform(self, results: dict) -> dict:
        rng = next_generator()
        zoom = self.large_zoom if results["gt_seg_map"].size > 1_000_000 else self.zoom
        zooms = log_uniform(rng, *zoom) / rng.permutation([1, log_uniform(rng, 1, self.slant)])
        window = self._window(rng, results, np.ceil(self.size / zooms).astype(int))
        photo, target = results["img"][window], results["gt_seg_map"][window]
        rows, columns = (target.shape * zooms).round().clip(1, self.size).astype(int).tolist()
        symmetry = rng.integers(SYMMETRIES).item()
        photo, target = resize_photo(photo, (rows, columns)), resize_target(target, (rows, columns))
        pad = 0, self.size - rows, 0, self.size - columns
        for key, pixels in (("img", photo), ("gt_seg_map", _with_bold_lines(target))):
            square = cv2.copyMakeBorder(pixels, *pad, cv2.BORDER_REFLECT)
            results[key] = apply_symmetry(square, symmetry)
        return results | dict(img_shape=(self.size, self.size))

    def _window(
        self, rng: np.random.Generator, results: dict, sides: np.ndarray
    ) -> tuple[slice, slice]:
        target = results["gt_seg_map"]
        places = results["example"].corrected_at if "example" in results else ()
        if places and rng.random() < self.on_correction:
            corner = rng.choice(places) - rng.integers(sides)
            top, left = corner.clip(0, (target.shape - sides).clip(min=0))
            return slice(top, top + sides[0]), slice(left, left + sides[1])
        for _ in range(CRACK_TRIES if rng.random() < self.on_crack else 1):
            top, left = rng.integers((target.shape - sides).clip(min=0) + 1)
            window = slice(top, top + sides[0]), slice(left, left + sides[1])
            if (target[window] == CRACK).any():
                break
        return window


def _with_bold_lines(target: np.ndarray) -> np.ndarray:
    """Widens what shrinking left 1 px wide to about the width of a painted hairline's mask."""
    if not (target == CRACK).any():
        return target
    lines = blur(thin(target == CRACK).astype(np.float32), 0.8) > 0.2
    return np.where(lines, np.uint8(CRACK), target)


@TRANSFORMS.register_module()
class RandomColour(BaseTransform):
    """Gives `img` another shade and hue.

    Args:
        grain: The range of the factor on its contrast: smoother and rougher surfaces.
    """

    def __init__(self, grain: tuple[float, float] = (0.6, 1.6)) -> None:
        self.grain = grain

    def transform(self, results: dict) -> dict:
        photo = recoloured(next_generator(), results["img"].astype(np.float32), self.grain)
        return results | dict(img=to_bytes(photo))


@TRANSFORMS.register_module()
class RandomLens(BaseTransform):
    """Lights `img` unevenly, blurs or sharpens it, and adds noise. Some photos turn grey."""

    def transform(self, results: dict) -> dict:
        photo = through_lens(next_generator(), results["img"].astype(np.float32))
        return results | dict(img=to_bytes(photo))
