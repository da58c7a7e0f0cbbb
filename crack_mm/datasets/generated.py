"""A data set with no files."""

from collections.abc import Sequence
from typing import Any, ClassVar

from mmengine.dataset import BaseDataset
from mmseg.registry import DATASETS

from crack_mm.datasets.crack import CrackDataset


@DATASETS.register_module()
class GeneratedDataset(BaseDataset):
    """`length` empty samples an epoch, for a pipeline that starts with `GenerateSurface`."""

    METAINFO: ClassVar[dict] = CrackDataset.METAINFO | dict(name="generated", split="train")

    def __init__(self, length: int, pipeline: Sequence[Any], indices: int | None = None) -> None:
        self.length = length
        super().__init__(data_prefix={}, indices=indices, pipeline=list(pipeline))

    def load_data_list(self) -> list[dict]:
        return [dict(seg_fields=["gt_seg_map"])] * self.length
