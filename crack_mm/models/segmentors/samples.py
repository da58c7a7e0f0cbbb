"""Labels in the form that the framework's heads take."""

from mmengine.structures import PixelData
from mmseg.structures import SegDataSample
from torch import Tensor


def as_samples(targets: Tensor) -> list[SegDataSample]:
    """One for each of (N, 1, H, W) labels."""
    return [SegDataSample(gt_sem_seg=PixelData(data=target)) for target in targets]
