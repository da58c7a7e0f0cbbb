"""The segmentor that ties encoder, decoder and side heads together."""

from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import torch
from mmseg.models import EncoderDecoder
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from mmseg.utils import add_prefix
from torch import Tensor

from crack_mm.models.backbones.norms import separate_activations
from crack_mm.models.backbones.pyramid import STRIDE, Pyramid
from crack_mm.models.precision import precision
from crack_mm.models.segmentors.stock_apis import KeepsItsReader
from crack_mm.ops.patches import mirror_pad, to_luma
from crack_mm.ops.tiles import blend_bands, cut_tiles

CERTAIN = 1e-7  # Probabilities stay this far from 0 and 1, so that logits are finite.


@MODELS.register_module()
class DeepSupEncoderDecoder(KeepsItsReader, EncoderDecoder):
    """An `EncoderDecoder` whose auxiliary heads read the decoder's levels, not the encoder's.

    It takes RGB of any size. A backbone with `in_channels=1` gets the luma, so the colour mode
    belongs to the model and any model runs on any data set. The backbone may be any that
    gives maps at several strides.

    Args:
        fast: Channels-last, mixed precision where the device has it, and the decoder's fast
            form. False gives plain float32. Checkpoints are the same either way.

    Attributes:
        predictor: While `PredictorHook` sets it, `test_step` goes through this `Predictor`.
    """

    predictor: Any = None

    def __init__(
        self,
        backbone: dict,
        decode_head: dict,
        auxiliary_head: list[dict] | None = None,
        data_preprocessor: dict | None = None,
        fast: bool = True,
        train_cfg: dict | None = None,
        test_cfg: dict | None = None,
        pretrained: str | None = None,
        init_cfg: dict | None = None,
    ) -> None:
        self.in_channels = backbone.get("in_channels", 3)
        super().__init__(
            backbone,
            {"fast": fast, **decode_head},
            auxiliary_head=auxiliary_head,
            data_preprocessor=data_preprocessor,
            train_cfg=train_cfg,
            test_cfg=test_cfg,
            pretrained=pretrained,
            init_cfg=init_cfg,
        )
        self.fast = fast
        if fast:
            torch.nn.Module.to(self, memory_format=torch.channels_last)

    def _init_decode_head(self, decode_head: dict) -> None:
        separate_activations(self.backbone)
        self.pyramid = Pyramid.of(self.backbone, self.in_channels)
        inferred = dict(
            in_channels=self.pyramid.channels, from_image=self.pyramid.indices[0] is None
        )
        super()._init_decode_head(inferred | decode_head)

    def _init_auxiliary_head(self, auxiliary_head: list[dict] | None) -> None:
        """A shallow backbone has fewer levels, and so gets fewer heads."""
        widths = self.decode_head.filters
        heads = [head for head in auxiliary_head or [] if head["in_index"] < len(widths)]
        super()._init_auxiliary_head(
            [{"in_channels": widths[h["in_index"]], **h} for h in heads] or None
        )

    def extract_feat(self, inputs: Tensor) -> list[Tensor | None]:
        if self.in_channels == 1:
            inputs = to_luma(inputs)
        if self.fast:
            inputs = inputs.to(memory_format=torch.channels_last)
        return self.pyramid.arrange(inputs, self.backbone(inputs))

    def loss(self, inputs: Tensor, data_samples: list[SegDataSample]) -> dict[str, Tensor]:
        with self._precision(inputs):
            levels = self.decode_head.decode(self.extract_feat(inputs))
        logits = self.decode_head.cls_seg(levels[0])
        losses = add_prefix(self.decode_head.loss_by_feat(logits, data_samples), "decode")
        if self.with_auxiliary_head:
            losses.update(self._auxiliary_head_forward_train(levels, data_samples))
        return losses

    def test_step(self, data: dict) -> list[SegDataSample]:
        if self.predictor is None:
            return super().test_step(data)
        photos = [image.flip(0).permute(1, 2, 0).cpu().numpy() for image in data["inputs"]]
        results = zip(self.predictor.map_pixels(photos), data["data_samples"], strict=True)
        return [self.postprocess_result(_logits(map_), [sample])[0] for map_, sample in results]

    def slide_inference(self, inputs: Tensor, batch_img_metas: Any) -> Tensor:
        """Blended tiles of at most `crop_size`. The stock method takes quadratic time."""
        (height, width), (down, across) = self.test_cfg.crop_size, self.test_cfg.stride
        if inputs.shape[2] <= height and inputs.shape[3] <= width:
            return self._forward(inputs)
        layout = (
            (inputs.shape[2], inputs.shape[3]),
            (height, width),
            (height - down, width - across),
        )
        blended = []
        for image in inputs.permute(0, 2, 3, 1):
            tiles: Any = cut_tiles(image.__getitem__, *layout)
            logits = (self._forward(tile.permute(2, 0, 1)[None])[0, 0] for tile in tiles)
            bands = blend_bands((tile.detach().sigmoid().cpu().numpy() for tile in logits), *layout)
            blended.append(_logits(np.concatenate(list(bands))))
        return torch.cat(blended).to(inputs.device)

    def encode_decode(self, inputs: Tensor, batch_img_metas: Any) -> Tensor:
        return self._forward(inputs)

    def _forward(self, inputs: Tensor, data_samples: Any = None) -> Tensor:
        """(N, 1, H, W) float32 logits of (N, C, H, W) normalised images."""
        height, width = inputs.shape[2:]
        # A CPU has only bfloat16, in which an EfficientNet moves ODS by over 0.001.
        with precision(inputs.device, self.fast and inputs.is_cuda, self.training):
            maps = self.extract_feat(mirror_pad(inputs, STRIDE))
        with self._precision(inputs):
            logits = self.decode_head(maps)
        return logits[..., :height, :width]

    def _precision(self, inputs: Tensor) -> AbstractContextManager:
        return precision(inputs.device, self.fast, self.training)


def _logits(probability: np.ndarray) -> Tensor:
    return torch.from_numpy(probability).logit(CERTAIN)[None, None]
