"""Transforms that paint surfaces, cracks and look-alikes. Put them after the crop: it is faster."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from crack_mm.datasets.transforms.augmenting import next_generator
from crack_mm.errors import InputError
from crack_mm.ops import CRACK, IGNORE
from crack_mm.synthetic.cracks import CrackStyle, paint_crack
from crack_mm.synthetic.distractors import EVERY_KIND, KINDS, paint_distractor
from crack_mm.synthetic.surfaces import close_up, photograph, surface


@TRANSFORMS.register_module()
class GenerateSurface(BaseTransform):
    """Writes a sound square of `size` pixels to `img`, and its empty `gt_seg_map`.

    Args:
        stones: Shows coarse aggregate from close by, on which only wide cracks can be seen.
    """

    def __init__(self, size: int, stones: bool = False) -> None:
        self.shape = size, size
        self.draw = close_up if stones else surface

    def transform(self, results: dict) -> dict:
        return results | dict(
            img=to_bytes(self.draw(next_generator(), self.shape)),
            gt_seg_map=np.zeros(self.shape, np.uint8),
            img_shape=self.shape,
            ori_shape=self.shape,
        )


@TRANSFORMS.register_module()
class PaintCracks(BaseTransform):
    """Paints cracks on `img`, and adds them to `gt_seg_map`.

    Args:
        prob: The share of photos that get any.
        style: The fields of `crack_mm.synthetic.cracks.CrackStyle`.
    """

    def __init__(self, prob: float = 0.85, **style: Any) -> None:
        self.prob = prob
        self.style = CrackStyle(**style)

    def transform(self, results: dict) -> dict:
        rng = next_generator()
        if rng.random() >= self.prob:
            return results
        photo, target = results["img"].astype(np.float32), results["gt_seg_map"].copy()
        for _ in range(1 + (rng.random() < 0.25)):
            target[paint_crack(rng, photo, self.style)] = CRACK
        return results | dict(img=to_bytes(photo), gt_seg_map=target)


@TRANSFORMS.register_module()
class PaintDistractors(BaseTransform):
    """Paints things that are no cracks on `img`. Cracks that they hide are ignored in `gt_seg_map`.

    Args:
        count: How many a photo gets on average.
        kinds: Names from `crack_mm.synthetic.distractors.EVERY_KIND`. Repeat one to get more of
            it. The default is the plain ones of a road, `KINDS`.
    """

    def __init__(self, count: float = 1.0, kinds: Sequence[str] = tuple(KINDS)) -> None:
        if not kinds or set(kinds) - set(EVERY_KIND):
            raise InputError(
                f"PaintDistractors' kinds are {kinds}. List some of {list(EVERY_KIND)}."
            )
        self.count = count
        self.kinds = list(kinds)

    def transform(self, results: dict) -> dict:
        rng = next_generator()
        photo, target = results["img"].astype(np.float32), results["gt_seg_map"].copy()
        for _ in range(rng.poisson(self.count)):
            target[paint_distractor(rng, photo, self.kinds) & (target == CRACK)] = IGNORE
        return results | dict(img=to_bytes(photo), gt_seg_map=target)


@TRANSFORMS.register_module()
class RandomCamera(BaseTransform):
    """Softens or sharpens `img` and compresses it, so that painted things blend in."""

    def transform(self, results: dict) -> dict:
        return results | dict(img=photograph(next_generator(), results["img"]))


def to_bytes(photo: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(photo.clip(min=0))
