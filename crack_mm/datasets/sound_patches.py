"""Patches of sound pavement, for models that learn from nothing else."""

from collections.abc import Iterator, Sequence
from typing import Any

import cv2
import numpy as np
from mmengine.dataset import BaseDataset
from mmseg.registry import DATASETS

from crack_mm.catalog.audit import Checked
from crack_mm.datasets.crack import CrackDataset, visits_per_epoch
from crack_mm.datasets.transforms.loading import LoadPhoto
from crack_mm.errors import InputError, listing
from crack_mm.ops.counts import dilate
from crack_mm.progress import map_all_files

MAX_CORNERS = 4096  # Kept for each photo.
VIEW = 256  # The side of a calibration window.


@DATASETS.register_module()
class SoundPatchDataset(BaseDataset):
    """Lists each photo of `dataset` many times, with the `corners` at which a patch is sound.

    Args:
        dataset: Any of our data sets. Where it has labels, patches keep `margin` pixels away from
            cracks and ignored regions.
        patches_per_photo: In an epoch; a photo of several megapixels gives that many times more.
    """

    def __init__(
        self,
        dataset: dict,
        patch_size: int,
        patches_per_photo: int = 256,
        margin: int = 5,
        pipeline: Sequence[Any] = (),
        indices: int | Sequence[int] | None = None,
    ) -> None:
        if "datasets" in dataset:
            raise InputError("AIFT trains on one data set. Put the photos below one folder.")
        self.photos: CrackDataset = DATASETS.build(dict(dataset, lazy_init=True))
        self.patch_size = patch_size
        self.patches_per_photo = patches_per_photo
        self.margin = margin
        super().__init__(
            data_prefix={}, indices=indices, serialize_data=False, pipeline=list(pipeline)
        )

    def load_data_list(self) -> list[dict]:
        audit, split, side = self.photos.audit, self.photos.split, self.patch_size
        checked = audit.sound_split(split).checked
        if small := [str(item.example.photo) for item in checked if min(item.shape) < side]:
            raise InputError(
                f"These photos are smaller than a patch of {side} px. Remove them, or lower "
                f"patch_size:\n{listing(small)}"
            )
        record = self.photos.describe({str(item.example.photo) for item in checked})
        record["centrelines"] = False  # It sees no label.
        self._metainfo = self.photos.metainfo | record
        all_corners = map_all_files(self._corners, checked, "Finding sound patches")
        entries = []
        for item, corners in zip(checked, all_corners, strict=True):
            if len(corners):
                entry = dict(
                    img_path=str(item.example.photo),
                    ori_shape=item.shape,
                    corners=corners,
                    patch_size=side,
                )
                entries += [entry] * self.patches_per_photo * visits_per_epoch(item.shape)
        if not entries:
            raise InputError(
                f"No photo in {audit.root} has a patch of {side} px that is {self.margin} px clear "
                "of every label. Lower patch_size or margin, or train on crack-free photos."
            )
        return entries

    def get_data_info(self, idx: int) -> dict:
        return dict(self.data_list[idx])

    def sound_views(self, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Windows of `count` evenly spread photos, each with the pixels that sound patches cover.

        Calibration needs these: a patch cut out by itself lacks its overlapping neighbours.
        """
        photos = list({entry["img_path"]: entry for entry in self.data_list}.values())
        for index in np.unique(np.linspace(0, len(photos) - 1, count).round().astype(int)):
            entry, side = photos[index], self.patch_size
            start = (entry["corners"][0] + side // 2 - VIEW // 2).clip(min=0)
            photo = LoadPhoto()(dict(entry))["img"][start[0] :, start[1] :][:VIEW, :VIEW]
            sound = np.zeros(entry["ori_shape"], bool)
            for top, left in entry["corners"]:
                sound[top : top + side, left : left + side] = True
            yield photo, sound[start[0] :, start[1] :][:VIEW, :VIEW]

    def _corners(self, item: Checked) -> np.ndarray:
        """(K, 2) top and left pixels of sound patches."""
        target, side = self.photos.audit.reader.target(item.example, item.shape), self.patch_size
        sums = cv2.integral(dilate(target > 0, self.margin).view(np.uint8))
        touched = (
            sums[side:, side:] - sums[:-side, side:] - sums[side:, :-side] + sums[:-side, :-side]
        )
        sound = np.flatnonzero(touched == 0)
        kept = np.random.default_rng(0).choice(sound, min(len(sound), MAX_CORNERS), replace=False)
        return np.stack(np.divmod(kept, touched.shape[1]), axis=1)
