"""Training augmentation. It draws from `np.random`, which the Runner seeds in every worker."""

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from crack_mm.errors import InputError
from crack_mm.ops import CRACK, IGNORE
from crack_mm.ops.geometry import SYMMETRIES, apply_symmetry, resize_photo, resize_target

CRACK_TRIES = 20


def next_generator() -> np.random.Generator:
    return np.random.default_rng(np.random.randint(2**31))


@TRANSFORMS.register_module()
class RandomZoomCrop(BaseTransform):
    """Cuts a random square from `img` and `gt_seg_map`, and resizes it to `size`.

    Only the square is resampled, so the cost does not grow with the photo. Where it is larger
    than the photo, the photo is mirrored and the label is set to ignore.

    Args:
        zoom: The range of magnification, drawn evenly on a log scale.
        on_crack: The share of squares that are drawn again until they hold a crack.
    """

    def __init__(
        self, size: int, zoom: tuple[float, float] = (0.7, 1.4), on_crack: float = 0
    ) -> None:
        if not isinstance(size, int) or size < 32:
            raise InputError(f"RandomZoomCrop's size is {size}. Give one number, 32 or more.")
        self.size = size
        self.zoom = zoom
        self.on_crack = on_crack

    def transform(self, results: dict) -> dict:
        photo, target = results["img"], results["gt_seg_map"]
        side = round(self.size / np.exp(np.random.uniform(*np.log(self.zoom))))
        top, left = self._corner(target, side)
        window = np.s_[top : top + side, left : left + side]
        photo, target = photo[window], target[window]
        rows, columns = (round(length * self.size / side) or 1 for length in target.shape)
        photo, target = resize_photo(photo, (rows, columns)), resize_target(target, (rows, columns))
        pad = (0, self.size - rows, 0, self.size - columns)
        results["img"] = cv2.copyMakeBorder(photo, *pad, cv2.BORDER_REFLECT)
        results["gt_seg_map"] = cv2.copyMakeBorder(target, *pad, cv2.BORDER_CONSTANT, value=IGNORE)
        results["img_shape"] = (self.size, self.size)
        return results

    def _corner(self, target: np.ndarray, side: int) -> tuple[int, int]:
        """Draws again until the square holds a crack, which spares a search of the whole label."""
        wants_crack = self.on_crack and np.random.rand() < self.on_crack
        for _ in range(CRACK_TRIES if wants_crack else 1):
            top, left = (np.random.randint(max(0, length - side) + 1) for length in target.shape)
            if wants_crack and (target[top : top + side, left : left + side] == CRACK).any():
                break
        return top, left


@TRANSFORMS.register_module()
class ApplySymmetry(BaseTransform):
    """Turns and mirrors `img` and `gt_seg_map` by the data set's `symmetry`, if it gave one.

    It follows the crop, which gives the same distribution for a fraction of the pixels.
    """

    def transform(self, results: dict) -> dict:
        for key in ("img", "gt_seg_map"):
            results[key] = apply_symmetry(results[key], results.get("symmetry", 0))
        results["img_shape"] = results["img"].shape[:2]
        return results


@TRANSFORMS.register_module()
class RandomLighting(BaseTransform):
    """Shifts the brightness and contrast of `img`, and adds noise.

    Args:
        brightness: The largest shift, in grey levels.
        contrast: The range of the factor on differences from the mean.
        noise: The largest standard deviation of Gaussian noise, in grey levels. All channels get
            the same noise, so that a grey model sees as much of it as a colour one.
    """

    def __init__(
        self, brightness: float = 25, contrast: tuple[float, float] = (0.75, 1.25), noise: float = 5
    ) -> None:
        self.brightness = brightness
        self.contrast = contrast
        self.noise = noise

    def transform(self, results: dict) -> dict:
        photo = results["img"]
        rng = next_generator()
        gain = rng.uniform(*self.contrast)
        shift = (1 - gain) * photo.mean() + rng.uniform(-self.brightness, self.brightness)
        grain = rng.standard_normal(photo.shape[:2], np.float32) * rng.uniform(0, self.noise)
        grain = cv2.cvtColor(grain, cv2.COLOR_GRAY2BGR)
        results["img"] = cv2.addWeighted(photo, gain, grain, 1, shift, dtype=cv2.CV_8U)
        return results


@TRANSFORMS.register_module()
class PackSoundPatch(BaseTransform):
    """Cuts `img` at one of its `corners`, under a random symmetry, and returns it as `inputs`.

    There is no data sample, so that `default_collate` sends a batch as one tensor.
    """

    def transform(self, results: dict) -> dict:
        top, left = results["corners"][np.random.randint(len(results["corners"]))]
        side = results["patch_size"]
        patch = results["img"][top : top + side, left : left + side]
        patch = apply_symmetry(patch, np.random.randint(SYMMETRIES))
        return dict(inputs=patch.transpose(2, 0, 1).copy())
