"""Multi-scale test-time augmentation, as a model that MMSegmentation's scripts can build."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mmengine.model import BaseTTAModel
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import Tensor

from crack_mm.inference.card import ModelCard
from crack_mm.inference.network import TorchBackend, predict_batch, store_answer
from crack_mm.inference.pipeline import Pipeline
from crack_mm.ops.predictions import crack_probability
from crack_mm.ops.views import Scale


@MODELS.register_module()
class MultiScaleTTA(BaseTTAModel):
    """Has the pipeline predict at several sizes and average the probabilities.

    It needs only the plain test pipeline. Given a stock `TestTimeAug` one, it averages that
    pipeline's views instead.

    Args:
        scales: Factors of the image's size. A pair is one for the long and one for the short side.
        symmetries: Each size is shown under these elements of D4: 0 to 3 are quarter turns, and
            4 to 7 mirror first.
        data_preprocessor: The Runner's top-level one; used only if the model has none.
    """

    def __init__(
        self,
        module: Any,
        scales: Sequence[Scale] = (1.0,),
        symmetries: Sequence[int] = (0,),
        data_preprocessor: dict | None = None,
    ) -> None:
        has_its_own = isinstance(module, dict) and module.get("data_preprocessor")
        super().__init__(module, None if has_its_own else data_preprocessor)
        self.scales = scales
        self.symmetries = symmetries

    @property
    def card(self) -> ModelCard:
        return replace(ModelCard.of(self.module), scales=self.scales, symmetries=self.symmetries)

    def test_step(self, data: dict) -> list[SegDataSample]:
        if not isinstance(data["inputs"][0], Tensor):
            return super().test_step(data)
        return predict_batch(Pipeline(TorchBackend(self.module), self.card, tta=True), data)

    def merge_preds(self, data_samples_list: list[list[SegDataSample]]) -> list[SegDataSample]:
        merged = []
        for views in data_samples_list:
            mean = sum(crack_probability(view.seg_logits.data)[None] for view in views) / len(views)
            merged.append(store_answer(views[0], mean, self.card.threshold))  # type: ignore[arg-type]
        return merged
