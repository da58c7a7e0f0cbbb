"""Labels for photos that have none, where a rule is enough."""

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from crack_mm.ops import CRACK, IGNORE

SURE, POSSIBLE = 0.5, 0.25  # Shares of the crack's own darkness.
SHORTEST = 0.3  # As a share of the photo's side.


@TRANSFORMS.register_module()
class LabelDarkCrack(BaseTransform):
    """Writes `gt_seg_map` for an `img` that shows one clear, dark crack on plain concrete.

    Long dark regions are crack. The paler ones that touch them are ignored, since they may be
    its lit wall or a thin branch. A photo with no such region is ignored as a whole.
    """

    def transform(self, results: dict) -> dict:
        grey = cv2.GaussianBlur(cv2.cvtColor(results["img"], cv2.COLOR_BGR2GRAY), (0, 0), 1)
        level = np.median(grey)
        darkness = (level - grey) / max(level - np.percentile(grey, 0.5), 0.3 * level, 1)
        crack = _long_regions(darkness > SURE)
        doubtful = _long_regions(darkness > POSSIBLE) | ~crack.any()
        target = np.select([crack, doubtful], [CRACK, IGNORE]).astype(np.uint8)
        return results | dict(gt_seg_map=target)


def _long_regions(mask: np.ndarray) -> np.ndarray:
    """Those that reach far, once small gaps and holes are closed."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
    closed = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, disc)
    _, regions, boxes, _ = cv2.connectedComponentsWithStats(cv2.dilate(closed, disc))
    reach = np.maximum(boxes[:, cv2.CC_STAT_WIDTH], boxes[:, cv2.CC_STAT_HEIGHT])
    return (reach > SHORTEST * min(mask.shape))[regions] & (closed > 0)
