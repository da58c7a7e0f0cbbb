"""The order of training samples, and their division among ranks."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from mmengine.dataset import DefaultSampler
from mmengine.dist import get_world_size
from mmseg.registry import DATA_SAMPLERS
from torch.utils.data import BatchSampler, Sampler

from crack_mm.datasets.cache import photos_in_cache
from crack_mm.datasets.concatenated import ConcatDataset
from crack_mm.datasets.crack import CrackDataset
from crack_mm.datasets.sound_patches import SoundPatchDataset
from crack_mm.errors import InputError

# The least recently used photo is not always a finished one, so the window leaves room.
WINDOW_SHARE = 0.6


@DATA_SAMPLERS.register_module()
class TotalBatchSampler(BatchSampler):
    """Makes `batch_size` the total over all ranks, so that a recipe holds on any number of them."""

    def __init__(self, sampler: Sampler, batch_size: int) -> None:
        ranks = get_world_size()
        if batch_size % ranks:
            raise InputError(
                f"A total batch of {batch_size} cannot be shared by {ranks} processes. Use a "
                "number of them that divides it, or change train_dataloader.batch_size."
            )
        super().__init__(sampler, batch_size // ranks, drop_last=False)


@DATA_SAMPLERS.register_module()
class PhotoWindowSampler(DefaultSampler):
    """Shuffles so that a photo's samples come while it is still in the loader's cache.

    Photos enter a sliding window in random order, and samples are drawn from the whole window.
    A data set that fits in the cache gets the plain shuffle.

    Args:
        endless: Goes on from epoch to epoch, for a schedule that counts steps.
    """

    def __init__(self, *arguments: Any, endless: bool = False, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.endless = endless

    def __iter__(self) -> Iterator[int]:
        yield from self._one_epoch()
        while self.endless:
            self.set_epoch(self.epoch + 1)
            yield from self._one_epoch()

    def _one_epoch(self) -> Iterator[int]:
        parts = self.dataset.datasets if isinstance(self.dataset, ConcatDataset) else [self.dataset]
        are_ours = all(isinstance(part, CrackDataset | SoundPatchDataset) for part in parts)
        if not (self.shuffle and are_ours):
            return super().__iter__()
        entries = [entry for part in parts for entry in part.data_list]
        numbers = {path: n for n, path in enumerate({e["img_path"]: None for e in entries})}
        capacity = photos_in_cache(max(np.prod(entry["ori_shape"]) for entry in entries))
        if len(numbers) <= capacity:
            return super().__iter__()
        rng = np.random.default_rng([self.seed, self.epoch])
        arrival = rng.permutation(len(numbers))[[numbers[entry["img_path"]] for entry in entries]]
        order = np.argsort(arrival + rng.uniform(0, max(1, WINDOW_SHARE * capacity), len(entries)))
        return iter(np.resize(order, self.total_size)[self.rank :: self.world_size].tolist())
