"""The segmentor that ties encoder, decoder and side heads together."""

from contextlib import AbstractContextManager
from typing import Any

import torch
from mmseg.models import EncoderDecoder
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from mmseg.utils import add_prefix
from torch import Tensor
from torch.nn import functional as F

from crack_mm.errors import InputError
from crack_mm.models.backbones.norms import separate_activations
from crack_mm.models.backbones.pyramid import STRIDE, Pyramid
from crack_mm.models.decode_heads.residual import ResidualDeepSupDecoder
from crack_mm.models.segmentors.predicting import PredictsThroughPipeline
from crack_mm.ops.patches import mirror_pad, to_luma
from crack_mm.ops.predictions import crack_logit
from crack_mm.precision import precision


@MODELS.register_module()
class DeepSupEncoderDecoder(PredictsThroughPipeline, EncoderDecoder):
    """An `EncoderDecoder` whose auxiliary heads read the decoder's levels, not the encoder's.

    It takes RGB of any size. A backbone with `in_channels=1` gets the luma, so the colour mode
    belongs to the model and any model runs on any data set. The backbone may be any that
    gives maps at several strides.

    Any other `BaseDecodeHead` may be the decoder too. It and the auxiliary heads then read the
    backbone's maps by `in_index`, as in the stock segmentor.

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
        kind = decode_head["type"]
        kind = MODELS.get(kind) if isinstance(kind, str) else kind
        self.has_levels = isinstance(kind, type) and issubclass(kind, ResidualDeepSupDecoder)
        super().__init__(
            backbone,
            {"fast": fast, **decode_head} if self.has_levels else decode_head,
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
        if self.has_levels:
            from_image = self.pyramid.indices[0] is None
            inferred = dict(in_channels=self.pyramid.channels, from_image=from_image)
            super()._init_decode_head(inferred | decode_head)
        else:
            completed = _with_channels(decode_head, self.pyramid.all_channels)
            super()._init_decode_head({"num_classes": 2, **completed})

    def _init_auxiliary_head(self, auxiliary_head: list[dict] | dict | None) -> None:
        """A shallow backbone has fewer levels, and so gets fewer heads."""
        widths = self.decode_head.filters if self.has_levels else self.pyramid.all_channels
        listed = [auxiliary_head] if isinstance(auxiliary_head, dict) else auxiliary_head or []
        heads = [head for head in listed if head.get("in_index", -1) < len(widths)]
        super()._init_auxiliary_head([_with_channels(head, widths) for head in heads] or None)

    def extract_feat(self, inputs: Tensor) -> list[Tensor | None]:
        if self.in_channels == 1:
            inputs = to_luma(inputs)
        if self.fast:
            inputs = inputs.to(memory_format=torch.channels_last)
        maps = self.backbone(inputs)
        return self.pyramid.arrange(inputs, maps) if self.has_levels else list(maps)

    def loss(self, inputs: Tensor, data_samples: list[SegDataSample]) -> dict[str, Tensor]:
        head = self.decode_head
        with self._precision(inputs):
            maps = self.extract_feat(inputs)
            if self.has_levels:
                maps = head.decode(maps)
                own = head.loss_by_feat(head.cls_seg(maps[0]), data_samples)
            else:
                own = head.loss(maps, data_samples, self.train_cfg)
            losses = add_prefix(own, "decode")
            if self.with_auxiliary_head:
                losses.update(self._auxiliary_head_forward_train(maps, data_samples))
        return losses

    def encode_decode(self, inputs: Tensor, batch_img_metas: Any) -> Tensor:
        return self._forward(inputs)

    def _forward(self, inputs: Tensor, data_samples: Any = None) -> Tensor:
        """(N, 1, H, W) float32 logits of (N, C, H, W) normalised images."""
        height, width = inputs.shape[2:]
        with precision(inputs.device, self.fast, self.training, encoder=True):
            padded = mirror_pad(inputs, STRIDE)
            maps = self.extract_feat(padded)
        with self._precision(inputs):
            logits = self.decode_head(maps)
        if not self.has_levels:  # A standard head may give two channels, at a lower resolution.
            coarse = crack_logit(logits.float())[:, None]
            logits = F.interpolate(
                coarse, padded.shape[2:], mode="bilinear", align_corners=self.align_corners
            )
        return logits[..., :height, :width]

    def _precision(self, inputs: Tensor) -> AbstractContextManager:
        return precision(inputs.device, self.fast, self.training)


def _with_channels(head: dict, widths: list[int]) -> dict:
    """`head` with the `in_channels` of the maps that its `in_index` names."""
    index = head.get("in_index", -1)
    try:
        channels = widths[index] if isinstance(index, int) else [widths[one] for one in index]
    except IndexError:
        raise InputError(
            f"{head['type']} has in_index={index}, but there are only {len(widths)} maps."
        ) from None
    return {"in_channels": channels, **head}
