"""Several data sets, end to end."""

from typing import Any

from mmengine import dataset
from mmseg.registry import DATASETS

_OWN_KEYS = ["name", "split", "photos", "centrelines"]


@DATASETS.register_module()
class ConcatDataset(dataset.ConcatDataset):
    """The stock one refuses data sets whose records differ. This one names them all."""

    def __init__(self, datasets: Any, lazy_init: bool = False, ignore_keys: Any = None) -> None:
        ignored = [ignore_keys] if isinstance(ignore_keys, str) else list(ignore_keys or ())
        parts = [DATASETS.build(part) if isinstance(part, dict) else part for part in datasets]
        super().__init__(parts, lazy_init, ignored + _OWN_KEYS)

    @property
    def metainfo(self) -> dict[str, Any]:
        records = [part.metainfo for part in self.datasets]
        if not all("photos" in record for record in records):  # Stock data sets.
            return records[0]
        return records[0] | dict(
            name=" + ".join(record["name"] for record in records),
            split=" + ".join(dict.fromkeys(record["split"] for record in records)),
            photos=sorted({photo for record in records for photo in record["photos"]}),
            centrelines=any(record.get("centrelines") for record in records),
        )
