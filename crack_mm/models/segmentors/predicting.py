"""What our segmentors share: they predict through the pipeline, whoever calls them."""

from typing import Any

from mmseg.structures import SegDataSample

from crack_mm.compat import ForStockApis
from crack_mm.inference.card import ModelCard
from crack_mm.inference.migration import THRESHOLD_WEIGHT
from crack_mm.inference.network import TorchBackend, predict_batch
from crack_mm.inference.pipeline import Pipeline


class PredictsThroughPipeline(ForStockApis):
    """For a segmentor whose `_forward` gives (N, 1, H, W) logits of images of any size."""

    takes_any_size = True
    decode_head: Any

    def test_step(self, data: dict) -> list[SegDataSample]:
        return predict_batch(Pipeline(TorchBackend(self), ModelCard.of(self)), data)

    def val_step(self, data: dict) -> list[SegDataSample]:
        return self.test_step(data)

    def take_threshold(self, weights: dict[str, Any], prefix: str, card: dict[str, Any]) -> None:
        """That of a checkpoint which is being loaded, unless the config has set one."""
        stored = weights.pop(prefix + THRESHOLD_WEIGHT, card.get("threshold"))
        if stored is not None and not getattr(self.decode_head, "keeps_threshold", False):
            self.decode_head.threshold = float(stored)
