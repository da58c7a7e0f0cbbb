"""The data set class behind every layout."""

import os
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from mmengine.dataset import BaseDataset
from mmengine.logging import print_log
from mmseg.registry import DATASETS

from crack_mm.catalog.audit import Audit, Checked
from crack_mm.catalog.benchmarks import recognise_benchmark
from crack_mm.catalog.examples import Settings
from crack_mm.errors import InputError
from crack_mm.ops import CRACK
from crack_mm.ops.geometry import SYMMETRIES
from crack_mm.ops.thinning import thin

# A photo counts once in an epoch for each of these that it holds.
PIXELS_PER_VISIT = 1_000_000
SAMPLED_LABELS = 8
LINE_SHARE = 0.65  # Thinning keeps 0.7 or more of a drawn 1 px line, and half of a 2 px one.


@DATASETS.register_module()
class CrackDataset(BaseDataset):
    """One's own photos, with masks or LabelMe, COCO or YOLO annotations.

    Building it opens every file of the split, so a bad one stops a run before its first step.

    Args:
        split: `train`, `val` or `test`; or several, of which the first that exists is taken.
        enumerate_d4: Lists each photo under all 8 symmetries, for `ApplySymmetry`. A photo of
            several megapixels is listed that many times over, since a crop shows little of it.
        settings: The fields of `crack_mm.catalog.examples.Settings`.
    """

    METAINFO: ClassVar[dict] = dict(
        classes=("background", "crack"), palette=[[0, 0, 0], [255, 0, 0]]
    )
    BENCHMARK: ClassVar[str | None] = None

    def __init__(
        self,
        data_root: str | None = None,
        split: str | Sequence[str] = "train",
        pipeline: Sequence[Any] = (),
        enumerate_d4: bool = False,
        indices: int | Sequence[int] | None = None,
        test_mode: bool = False,
        lazy_init: bool = False,
        **settings: Any,
    ) -> None:
        if any(isinstance(step, dict) and step["type"] == "LoadAnnotations" for step in pipeline):
            raise InputError(
                "LoadAnnotations takes 255 for 'ignore' and would lose every crack. "
                "Put LoadCrackLabel in its place in the pipeline."
            )
        root = Path(data_root or f"data/{self.BENCHMARK or 'custom'}")
        self.audit = Audit(root, self.BENCHMARK, Settings(**settings))
        wanted = [split] if isinstance(split, str) else split
        self.split = next((s for s in wanted if s in self.audit.catalog.splits), wanted[0])
        self.enumerate_d4 = enumerate_d4
        super().__init__(
            data_root=str(root),
            data_prefix={},
            indices=indices,
            serialize_data=False,
            pipeline=list(pipeline),
            test_mode=test_mode,
            lazy_init=lazy_init,
        )

    def full_init(self) -> None:
        if self._fully_initialized:
            return
        super().full_init()
        self._metainfo.update(self.describe({info["img_path"] for info in self.data_list}))

    def describe(self, photos: set[str]) -> dict[str, Any]:
        """Logs, and returns for a checkpoint's record, what a run on these photos works with."""
        name = self.audit.title(self.split, len(photos))
        print_log(f"{name}, {self.split}: {len(photos)} pairs; {self.audit.reader}.", "current")
        record = dict(name=name, split=self.split, photos=list(map(_checksum, sorted(photos))))
        return record if self.test_mode else record | dict(centrelines=self._has_centrelines())

    def _has_centrelines(self) -> bool:
        """Whether the labels trace cracks with a line, and so say nothing about their widths."""
        cracked = [item for item in self.audit.split(self.split).checked if item.crack_pixels]
        sample = cracked[:: len(cracked) // SAMPLED_LABELS + 1]
        masks = (self.audit.reader.target(item.example, item.shape) == CRACK for item in sample)
        line_pixels = sum(np.count_nonzero(thin(mask)) for mask in masks)
        return bool(line_pixels > LINE_SHARE * sum(item.crack_pixels for item in sample))

    def load_data_list(self) -> list[dict]:
        checked = self.audit.sound_split(self.split).checked
        return [info for item in checked for info in self._entries(item)]

    def get_data_info(self, idx: int) -> dict:
        """A shallow copy: the stock deep one would copy every polygon for every crop."""
        self.full_init()
        return self.data_list[idx] | dict(sample_idx=idx % len(self), seg_fields=[])

    def _entries(self, item: Checked) -> list[dict]:
        info = dict(
            img_path=str(item.example.photo),
            example=item.example,
            label_reader=self.audit.reader,
            ori_shape=item.shape,
            ignore_gaps=not self.test_mode,
        )
        if not self.enumerate_d4:
            return [info]
        symmetries = [info | dict(symmetry=index) for index in range(SYMMETRIES)]
        return symmetries * visits_per_epoch(item.shape)


def _checksum(path: str) -> str:
    """Tells photos apart by their size and first bytes, wherever they are moved."""
    with Path(path).open("rb") as file:
        return f"{zlib.crc32(file.read(1 << 17)):08x}{file.seek(0, os.SEEK_END):x}"


def visits_per_epoch(shape: tuple[int, int]) -> int:
    return max(1, shape[0] * shape[1] // PIXELS_PER_VISIT)


@DATASETS.register_module()
class CrackFreeDataset(CrackDataset):
    """A folder of photos that show no crack, and so need no labels."""

    def __init__(self, data_root: str | None = None, **settings: Any) -> None:
        settings |= dict(unlabelled_is_crack_free=True, expects_no_cracks=True)
        super().__init__(data_root or "data/crack_free", **settings)
        if benchmark := recognise_benchmark(self.audit.root):
            raise InputError(
                f"{self.audit.root} holds {benchmark}, with cracks, labels and test photos. To "
                "train, name a folder of crack-free photos with --data-root."
            )
