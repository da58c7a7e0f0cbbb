"""Transforms that read photos and labels."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from crack_mm import registry
from crack_mm.datasets.cache import PixelCache
from crack_mm.io.images import read_photo
from crack_mm.ops.geometry import resize_photo


@registry.TRANSFORMS.register_module("LoadImageFromFile")
@TRANSFORMS.register_module()
class LoadPhoto(BaseTransform):
    """Reads `img_path` and writes `img`, `img_shape` and `ori_shape`.

    `img` is BGR, as the framework's transforms expect. If the data set gave an `ori_shape`, the
    photo is brought to it: Stone331's photos are twice the size of their labels.
    """

    def __init__(self, cache: bool = False) -> None:
        self.cache = PixelCache() if cache else None

    def transform(self, results: dict) -> dict:
        read = partial(_read_bgr, Path(results["img_path"]), results.get("ori_shape"))
        results["img"] = self.cache.get(results["img_path"], read) if self.cache else read()
        results["img_shape"] = results["ori_shape"] = results["img"].shape[:2]
        return results


def _read_bgr(path: Path, shape: tuple[int, int] | None) -> np.ndarray:
    photo = read_photo(path)
    if shape and shape != photo.shape[:2]:
        photo = resize_photo(photo, shape)
    return cv2.cvtColor(photo, cv2.COLOR_RGB2BGR, dst=photo)


@TRANSFORMS.register_module()
class LoadCrackLabel(BaseTransform):
    """Reads `example` and `label_reader`, and writes `gt_seg_map`: 0, 1 for crack, 255 to ignore.

    A photo from outside a data set, as in `mmseg.apis.inference_model`, passes through.
    """

    def __init__(self, cache: bool = False) -> None:
        self.cache = PixelCache() if cache else None

    def transform(self, results: dict) -> dict:
        if "example" in results:
            read = partial(results["label_reader"].target, results["example"], results["ori_shape"])
            results["gt_seg_map"] = (
                self.cache.get(results["img_path"], read) if self.cache else read()
            )
            results["seg_fields"].append("gt_seg_map")
        return results
