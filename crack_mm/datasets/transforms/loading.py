"""Transforms that read photos and labels."""

from functools import partial

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from crack_mm import registry
from crack_mm.datasets.cache import PixelCache
from crack_mm.io.photos import as_photo
from crack_mm.ops import IGNORE
from crack_mm.ops.bitmask import BitMask
from crack_mm.ops.geometry import resize_nearest, resize_photo


@registry.TRANSFORMS.register_module("LoadImageFromFile")
@TRANSFORMS.register_module()
class LoadPhoto(BaseTransform):
    """Reads `img_path` and writes `img`, `img_shape`, `ori_shape` and `gaps`, which lack data.

    `img` is BGR, as the framework's transforms expect. If the data set gave an `ori_shape`, the
    photo is brought to it: Stone331's photos are twice the size of their labels.
    """

    def __init__(self, cache: bool = False) -> None:
        self.cache = PixelCache() if cache else None
        self._gaps: dict[str, BitMask] = {}

    def transform(self, results: dict) -> dict:
        read = partial(self._read, results["img_path"], results.get("ori_shape"))
        results["img"] = self.cache.get(results["img_path"], read) if self.cache else read()
        results["img_shape"] = results["ori_shape"] = results["img"].shape[:2]
        results["gaps"] = self._gaps.get(results["img_path"])
        return results

    def _read(self, path: str, shape: tuple[int, int] | None) -> np.ndarray:
        photo = as_photo(path)
        pixels, (_, gaps) = photo.filled(), photo.read()
        if shape and shape != photo.shape:
            pixels = resize_photo(pixels, shape)
        if gaps is not None:
            self._gaps[path] = BitMask.of(resize_nearest(gaps, shape or photo.shape))
        return cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)


@TRANSFORMS.register_module()
class LoadCrackLabel(BaseTransform):
    """Reads `example` and `label_reader`, and writes `gt_seg_map`: 0, 1 for crack, 255 to ignore.

    A photo from outside a data set, as in `mmseg.apis.inference_model`, passes through.
    """

    def __init__(self, cache: bool = False) -> None:
        self.cache = PixelCache() if cache else None

    def transform(self, results: dict) -> dict:
        if "example" in results:
            read = partial(_read_target, results)
            results["gt_seg_map"] = (
                self.cache.get(results["img_path"], read) if self.cache else read()
            )
            results["seg_fields"].append("gt_seg_map")
        return results


def _read_target(results: dict) -> np.ndarray:
    target = results["label_reader"].target(results["example"], results["ori_shape"])
    if results.get("gaps") and results.get("ignore_gaps"):
        target[results["gaps"][:]] = IGNORE
    return target
