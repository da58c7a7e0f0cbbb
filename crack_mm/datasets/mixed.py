"""Several data sets in fixed shares."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from mmseg.registry import DATASETS
from torch.utils.data import Dataset

from crack_mm.datasets.crack import CrackDataset, CrackFreeDataset
from crack_mm.errors import InputError


@DATASETS.register_module()
class MixedDataset(Dataset):
    """`length` samples an epoch, each a random one of a data set that is drawn by its share.

    Args:
        datasets: Their configs, each with a `share`, of which only the ratios count. One with a
            `folder` is found there below its `data_root`, so one `--data-root` serves them all.
    """

    def __init__(self, datasets: Sequence[dict], length: int) -> None:
        shares = np.array([part.get("share", 0) for part in datasets], float)
        if not (len(shares) and (shares > 0).all()):
            raise InputError("Give each of MixedDataset's `datasets` a `share` above 0.")
        self.datasets = [_build(dict(part)) for part in datasets]
        self.folders = [part.get("folder") for part in datasets]
        self.bounds = shares.cumsum() / shares.sum()
        self.length = length

    @property
    def metainfo(self) -> dict[str, Any]:
        """It names every photo, so that a test on one of them is known for what it is."""
        records = [dataset.metainfo for dataset in self.datasets]
        photos = sorted({photo for record in records for photo in record.get("photos", [])})
        folders = (folder and Path(folder).parts[0] for folder in self.folders)
        names = (folder or record["name"] for folder, record in zip(folders, records, strict=True))
        name = " + ".join(dict.fromkeys(names))
        return CrackDataset.METAINFO | dict(name=name, split="train", photos=photos)

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: int) -> dict:
        dataset = self.datasets[np.searchsorted(self.bounds[:-1], np.random.rand())]
        return dataset[np.random.randint(len(dataset))]


@DATASETS.register_module()
class UnlabelledDataset(CrackFreeDataset):
    """A folder of photos whose labels start empty, for a pipeline that then makes them."""


def _build(settings: dict) -> Any:
    del settings["share"]
    if "folder" in settings:
        folder = settings.pop("folder")
        if not settings.get("data_root"):
            raise InputError(f"Name the folder that holds {folder} with --data-root.")
        settings["data_root"] = str(Path(settings["data_root"]) / folder)
    return DATASETS.build(settings)
