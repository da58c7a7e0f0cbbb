"""Multi-scale test-time augmentation."""

from collections.abc import Iterable, Sequence
from typing import Any

from mmengine.model import BaseTTAModel
from mmengine.structures import PixelData
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import Tensor

from crack_mm.errors import InputError
from crack_mm.ops.geometry import SYMMETRIES
from crack_mm.ops.predictions import crack_probability
from crack_mm.ops.views import View, average_views, list_views, scaled_shapes, show


@MODELS.register_module()
class MultiScaleTTA(BaseTTAModel):
    """Predicts at several sizes, resizes the probabilities back and averages them.

    It makes the views itself, on the model's device, from the plain test pipeline. Given a stock
    `TestTimeAug` pipeline, it averages that pipeline's views instead.

    Args:
        scales: Factors of the image's size.
        sizes: Fixed (long side, short side) sizes, in place of `scales`.
        symmetries: Each size is shown under these elements of D4: 0 to 3 are quarter turns, and
            4 to 7 mirror first.
        data_preprocessor: The Runner's top-level one; used only if the model has none.
    """

    def __init__(
        self,
        module: Any,
        scales: Sequence[float] = (1.0,),
        sizes: Sequence[Sequence[int]] = (),
        symmetries: Sequence[int] = (0,),
        data_preprocessor: dict | None = None,
    ) -> None:
        has_its_own = isinstance(module, dict) and module.get("data_preprocessor")
        super().__init__(module, None if has_its_own else data_preprocessor)
        if not sizes and (not scales or min(scales) <= 0):
            raise InputError(f"tta_model.scales is {scales}. List one or more positive factors.")
        if not symmetries or set(symmetries) - set(range(SYMMETRIES)):
            raise InputError(f"tta_model.symmetries is {symmetries}. List numbers from 0 to 7.")
        self.symmetries = symmetries
        self.scales = scales
        self.sizes = sizes

    def view_shapes(self, height: int, width: int) -> list[tuple[int, int]]:
        if self.sizes:
            portrait = height > width
            return sorted((max(s), min(s)) if portrait else (min(s), max(s)) for s in self.sizes)
        return sorted(scaled_shapes((height, width), self.scales))

    def test_step(self, data: dict) -> list[SegDataSample]:
        if not isinstance(data["inputs"][0], Tensor):
            return super().test_step(data)
        return list(map(self._predict, data["inputs"], data["data_samples"]))

    def merge_preds(self, data_samples_list: list[list[SegDataSample]]) -> list[SegDataSample]:
        return [
            self._average(results, [View(results[0].ori_shape)] * len(results), results[0])
            for results in data_samples_list
        ]

    def _predict(self, image: Tensor, sample: SegDataSample) -> SegDataSample:
        image = image.to(self.module.data_preprocessor.device).float()
        views = list_views(self.view_shapes(*image.shape[1:]), self.symmetries)
        return self._average((self._predict_view(show(image, v)) for v in views), views, sample)

    def _predict_view(self, image: Tensor) -> SegDataSample:
        shape = tuple(image.shape[1:])
        sample = SegDataSample(metainfo=dict(ori_shape=shape, img_shape=shape))
        return self.module.test_step(dict(inputs=[image], data_samples=[sample]))[0]

    def _average(
        self, results: Iterable[SegDataSample], views: Sequence[View], sample: SegDataSample
    ) -> SegDataSample:
        maps = (crack_probability(result.seg_logits.data)[None] for result in results)
        mean = average_views(maps, views, sample.ori_shape)
        threshold = self.module.decode_head.threshold if self.module.out_channels == 1 else 0.5
        sample.seg_logits = PixelData(data=mean)
        sample.pred_sem_seg = PixelData(data=(mean > threshold).to(mean))
        return sample
