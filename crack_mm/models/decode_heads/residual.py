"""The decoder of König et al., arXiv 2008.06266."""

from collections.abc import Sequence
from typing import Any

import torch
from mmcv.cnn import ConvModule
from mmseg.registry import MODELS
from torch import Tensor, nn
from torch.nn import functional as F

from crack_mm.errors import InputError
from crack_mm.models.decode_heads.binary import BinaryHead
from crack_mm.ops.upconv import conv_upsampled_with_skip


def conv_bn_relu(in_channels: int, channels: int) -> ConvModule:
    return ConvModule(in_channels, channels, 3, padding=1, norm_cfg=dict(type="BN"))


def double_conv(in_channels: int, channels: int) -> nn.Sequential:
    return nn.Sequential(conv_bn_relu(in_channels, channels), conv_bn_relu(channels, channels))


class ResidualBlock(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.convs = double_conv(channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.convs(x)


class DecoderLevel(nn.Module):
    """Nearest x2 of the level below, the skip beside it, a conv-BN-ReLU, and then `refine`."""

    def __init__(self, in_channels: int, channels: int, refine: nn.Module, fast: bool) -> None:
        super().__init__()
        self.merge = conv_bn_relu(in_channels, channels)
        self.refine = refine
        self.fast = fast

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        conv = self.merge.conv
        # Folding the norm gives the convolution a bias, which the fast form does not add.
        if self.fast and conv.bias is None and skip.is_cpu:
            merged = conv_upsampled_with_skip(coarse, skip, conv.weight)
            return self.refine(self.merge.activate(self.merge.norm(merged)))
        upsampled = F.interpolate(coarse, scale_factor=2)
        return self.refine(self.merge(torch.cat([upsampled, skip], dim=1)))


@MODELS.register_module()
class ResidualDeepSupDecoder(BinaryHead):
    """Decodes six maps at strides 1 to 32, the first being the image, to logits at stride 1.

    Args:
        in_channels: Channels of the six maps. The segmentor fills them in from the backbone.
        filters: Channels of the decoder's levels at strides 1 to 16.
        residual_blocks: Blocks on each level but the finest, which has one more plain conv.
        threshold: Overrides the threshold that is stored with the weights.
        fast: On a CPU, skips the upsampled copies; see `conv_upsampled_with_skip`.
    """

    stored_threshold: Tensor

    def __init__(
        self,
        in_channels: Sequence[int],
        filters: Sequence[int] = (16, 32, 64, 128, 256),
        residual_blocks: int = 2,
        threshold: float | None = None,
        loss_decode: Any = None,
        output_bias: float = 0.0,
        fast: bool = True,
    ) -> None:
        if threshold is not None and not 0 < threshold < 1:
            raise InputError(f"model.decode_head.threshold is {threshold}. Set it between 0 and 1.")
        super().__init__(
            in_channels=list(in_channels),
            channels=filters[0],
            in_index=list(range(len(in_channels))),
            input_transform="multiple_select",
            loss_decode=loss_decode,
            output_bias=output_bias,
        )
        self.threshold = threshold
        self.register_buffer("stored_threshold", torch.tensor(0.5))
        self.filters = list(filters)
        self.image_skip = double_conv(in_channels[0], filters[0])
        skips = [filters[0], *in_channels[1:-1]]
        below = [*filters[1:], in_channels[-1]]
        refiners = [conv_bn_relu(filters[0], filters[0])] + [
            nn.Sequential(*(ResidualBlock(width) for _ in range(residual_blocks)))
            for width in filters[1:]
        ]
        self.levels = nn.ModuleList(
            DecoderLevel(coarse + skip, width, refine, fast)
            for coarse, skip, width, refine in zip(below, skips, filters, refiners, strict=True)
        )
        self.conv_seg = nn.Conv2d(filters[0], 1, 3, padding=1)

    @property
    def threshold(self) -> float:
        """The probability above which a pixel is crack."""
        return self._threshold or float(self.stored_threshold)

    @threshold.setter
    def threshold(self, value: float | None) -> None:
        self._threshold = value

    def decode(self, maps: Sequence[Tensor]) -> list[Tensor]:
        """The output of every level, finest first."""
        skips = [self.image_skip(maps[0]), *maps[1:-1]]
        outputs = [maps[-1]]
        for level, skip in zip(reversed(self.levels), reversed(skips), strict=True):
            outputs.insert(0, level(outputs[0], skip))
        return outputs[:-1]

    def forward(self, maps: Sequence[Tensor]) -> Tensor:
        return self.cls_seg(self.decode(maps)[0])
