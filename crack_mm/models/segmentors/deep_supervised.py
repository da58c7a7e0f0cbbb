"""The segmentor that ties encoder, decoder and side heads together."""

from contextlib import AbstractContextManager
from typing import Any

import torch
from mmseg.models import EncoderDecoder
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from mmseg.utils import add_prefix
from torch import Tensor

from crack_mm.models.backbones.norms import separate_activations
from crack_mm.models.backbones.pyramid import STRIDE, Pyramid
from crack_mm.models.segmentors.predicting import PredictsThroughPipeline
from crack_mm.ops.patches import mirror_pad, to_luma
from crack_mm.precision import precision


@MODELS.register_module()
class DeepSupEncoderDecoder(PredictsThroughPipeline, EncoderDecoder):
    """An `EncoderDecoder` whose auxiliary heads read the decoder's levels, not the encoder's.

    It takes RGB of any size. A backbone with `in_channels=1` gets the luma, so the colour mode
    belongs to the model and any model runs on any data set. The backbone may be any that
    gives maps at several strides.

    Args:
        fast: Channels-last, mixed precision where the device has it, and the decoder's fast
            form. False gives plain float32. Checkpoints are the same either way.
    """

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

    def encode_decode(self, inputs: Tensor, batch_img_metas: Any) -> Tensor:
        return self._forward(inputs)

    def _forward(self, inputs: Tensor, data_samples: Any = None) -> Tensor:
        """(N, 1, H, W) float32 logits of (N, C, H, W) normalised images."""
        height, width = inputs.shape[2:]
        with precision(inputs.device, self.fast, self.training, encoder=True):
            maps = self.extract_feat(mirror_pad(inputs, STRIDE))
        with self._precision(inputs):
            logits = self.decode_head(maps)
        return logits[..., :height, :width]

    def _precision(self, inputs: Tensor) -> AbstractContextManager:
        return precision(inputs.device, self.fast, self.training)
