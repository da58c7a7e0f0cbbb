"""Multi-scale test-time augmentation."""

from collections.abc import Sequence
from typing import Any

from mmengine.model import BaseTTAModel
from mmengine.structures import PixelData
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import Tensor
from torch.nn import functional as F

from crack_mm.errors import InputError
from crack_mm.ops.predictions import crack_probability


@MODELS.register_module()
class MultiScaleTTA(BaseTTAModel):
    """Predicts at several sizes, resizes the probabilities back and averages them.

    It makes the views itself, on the model's device, from the plain test pipeline. Given a stock
    `TestTimeAug` pipeline, it averages that pipeline's views instead.

    Args:
        scales: Factors of the image's size.
        sizes: Fixed (long side, short side) sizes, in place of `scales`.
        data_preprocessor: The Runner's top-level one; used only if the model has none.
    """

    def __init__(
        self,
        module: Any,
        scales: Sequence[float] = (1.0,),
        sizes: Sequence[Sequence[int]] = (),
        data_preprocessor: dict | None = None,
    ) -> None:
        has_its_own = isinstance(module, dict) and module.get("data_preprocessor")
        super().__init__(module, None if has_its_own else data_preprocessor)
        if not sizes and (not scales or min(scales) <= 0):
            raise InputError(f"tta_model.scales is {scales}. List one or more positive factors.")
        self.scales = scales
        self.sizes = sizes

    def view_shapes(self, height: int, width: int) -> list[tuple[int, int]]:
        """Sorted, so that rounding in the sum does not depend on the order in the config."""
        if self.sizes:
            portrait = height > width
            return sorted((max(s), min(s)) if portrait else (min(s), max(s)) for s in self.sizes)
        return sorted((max(1, round(height * s)), max(1, round(width * s))) for s in self.scales)

    def test_step(self, data: dict) -> list[SegDataSample]:
        if not isinstance(data["inputs"][0], Tensor):
            return super().test_step(data)
        pairs = zip(data["inputs"], data["data_samples"], strict=True)
        return [self._average(self._predict_views(image), sample) for image, sample in pairs]

    def merge_preds(self, data_samples_list: list[list[SegDataSample]]) -> list[SegDataSample]:
        return [self._average(views, views[0]) for views in data_samples_list]

    def _predict_views(self, image: Tensor) -> list[SegDataSample]:
        image = image.to(self.module.data_preprocessor.device).float()
        views = []
        for shape in self.view_shapes(*image.shape[1:]):
            sample = SegDataSample(metainfo=dict(ori_shape=shape, img_shape=shape))
            views += self.module.test_step(
                dict(inputs=[_resize(image, shape)], data_samples=[sample])
            )
        return views

    def _average(self, views: Sequence[SegDataSample], sample: SegDataSample) -> SegDataSample:
        maps = [
            _resize(crack_probability(v.seg_logits.data)[None], sample.ori_shape) for v in views
        ]
        mean = (sum(maps[1:], maps[0]) / len(maps)).clamp(0, 1)
        threshold = self.module.decode_head.threshold if self.module.out_channels == 1 else 0.5
        sample.seg_logits = PixelData(data=mean)
        sample.pred_sem_seg = PixelData(data=(mean > threshold).to(mean))
        return sample


def _resize(image: Tensor, shape: Sequence[int]) -> Tensor:
    if tuple(image.shape[1:]) == tuple(shape):
        return image
    return F.interpolate(image[None], tuple(shape), mode="bilinear", antialias=True)[0]
