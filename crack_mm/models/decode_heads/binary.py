"""Heads that give one channel of crack logits."""

from collections.abc import Sequence
from typing import Any

import torch
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import Tensor, nn
from torch.nn import functional as F

from crack_mm.errors import InputError


class BinaryHead(BaseDecodeHead):
    """The stock head without its dropout, its 0.3 threshold and its `acc_seg`.

    Pixel accuracy is only the background's share here, and computing it stalls a GPU.

    Args:
        output_bias: The logit that the output starts from. A negative one saves a short
            schedule the steps that it takes to learn that cracks are rare.
        threshold: Overrides the threshold in a checkpoint's card.
    """

    def __init__(
        self,
        *,
        loss_decode: Any = None,
        output_bias: float = 0.0,
        threshold: float | None = None,
        **head: Any,
    ) -> None:
        if threshold is not None and not 0 < threshold < 1:
            raise InputError(f"model.decode_head.threshold is {threshold}. Set it between 0 and 1.")
        super().__init__(
            num_classes=2,
            out_channels=1,
            threshold=threshold or 0.5,
            dropout_ratio=0.0,
            loss_decode=loss_decode or dict(type="BCEDiceLoss"),
            init_cfg=None,
            **head,
        )
        self.output_bias = output_bias
        self.keeps_threshold = threshold is not None

    def init_weights(self) -> None:
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
        nn.init.constant_(self.conv_seg.bias, self.output_bias)

    def cls_seg(self, feat: Tensor) -> Tensor:
        """Logits in float32: bfloat16 ones are coarser than the grid of thresholds."""
        with torch.autocast(feat.device.type, enabled=False):
            return self.conv_seg(feat.float())

    def loss_by_feat(
        self, seg_logits: Tensor, batch_data_samples: list[SegDataSample]
    ) -> dict[str, Tensor]:
        targets = self._stack_batch_gt(batch_data_samples).squeeze(1)
        if seg_logits.shape[2:] != targets.shape[1:]:
            seg_logits = F.interpolate(seg_logits, targets.shape[1:], mode="bilinear")
        several = isinstance(self.loss_decode, nn.ModuleList)
        losses: dict[str, Tensor] = {}
        for loss in self.loss_decode if several else [self.loss_decode]:
            with torch.autocast(targets.device.type, enabled=False):
                value = loss(seg_logits, targets, ignore_index=self.ignore_index)
            losses[loss.loss_name] = losses.get(loss.loss_name, 0) + value
        return losses


@MODELS.register_module()
class SideHead(BinaryHead):
    """Deep supervision: a 1x1 convolution on decoder level `in_index`; 0 is the finest."""

    def __init__(
        self, in_channels: int, in_index: int, loss_decode: Any = None, output_bias: float = 0.0
    ) -> None:
        super().__init__(
            in_channels=in_channels,
            channels=in_channels,
            in_index=in_index,
            loss_decode=loss_decode,
            output_bias=output_bias,
        )

    def forward(self, levels: Sequence[Tensor]) -> Tensor:
        return self.cls_seg(levels[self.in_index])
