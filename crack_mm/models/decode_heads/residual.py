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
from crack_mm.ops.upconv import conv_upsampled_with_skip, split_weight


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
    """The level below at twice its size, the skip beside it, a conv-BN-ReLU, and then `refine`."""

    def __init__(
        self, coarse: int, skip: int, channels: int, refine: nn.Module, upsampling: str, fast: bool
    ) -> None:
        super().__init__()
        self.merge = conv_bn_relu(coarse + skip, channels)
        self.refine = refine
        self.coarse = coarse
        self.upsampling = upsampling
        self.splits = upsampling == "nearest" and skip > 0
        self.fast = fast
        self.split_weights: Any = None

    def prepare_for_cpu(self) -> None:
        """Splits the weight once and for all. The level can no longer be trained."""
        if self.splits:
            self.split_weights = nn.ParameterList(split_weight(self.merge.conv.weight, self.coarse))
            self.merge.conv.weight = None

    def forward(self, coarse: Tensor, skip: Any) -> Tensor:
        conv = self.merge.conv
        if self.split_weights or (self.fast and self.splits and coarse.is_cpu):
            weights = self.split_weights or split_weight(conv.weight, self.coarse)
            coarse_weight, skip_weight = weights
            merged = conv_upsampled_with_skip(coarse, skip, coarse_weight, skip_weight, conv.bias)
            return self.refine(self.merge.activate(self.merge.norm(merged)))
        # A GPU's autocast would upsample, and then concatenate, in float32.
        with torch.autocast(coarse.device.type, enabled=False):
            upsampled = F.interpolate(coarse, scale_factor=2, mode=self.upsampling)
            if skip is not None:
                upsampled = torch.cat([upsampled, skip.to(upsampled.dtype)], dim=1)
        return self.refine(self.merge(upsampled))


@MODELS.register_module()
class ResidualDeepSupDecoder(BinaryHead):
    """Decodes maps at strides 1, 2, 4 and so on to logits at stride 1.

    Args:
        in_channels: Channels of the maps, with 0 for a missing one. The segmentor fills this and
            `from_image` in from the backbone.
        from_image: Whether the first map is the image, which then gets two convolutions.
        filters: Channels of the decoder's levels, from stride 1 up. Those that the backbone is
            too shallow for are left out.
        residual_blocks: Blocks on each level but the finest, which has one more plain conv.
        upsampling: `nearest` or `bilinear`.
        pixel_shuffle: Ends at stride 2, and gives each position there its four pixels' logits.
            `filters` then starts at stride 2, and every level has residual blocks.
        fast: On a CPU, skips the upsampled copies; see `conv_upsampled_with_skip`.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        filters: Sequence[int] = (16, 32, 64, 128, 256),
        residual_blocks: int = 2,
        from_image: bool = True,
        upsampling: str = "nearest",
        pixel_shuffle: bool = False,
        threshold: float | None = None,
        loss_decode: Any = None,
        output_bias: float = 0.0,
        fast: bool = True,
    ) -> None:
        if upsampling not in ("nearest", "bilinear"):
            raise InputError(
                f"model.decode_head.upsampling is {upsampling!r}, not nearest or bilinear."
            )
        levels = len(in_channels) - 1 - pixel_shuffle
        if len(filters) < levels:
            raise InputError(
                f"model.decode_head.filters has {len(filters)} widths, but this backbone needs "
                f"{levels}: one for each level."
            )
        super().__init__(
            in_channels=list(in_channels),
            channels=filters[0],
            in_index=list(range(len(in_channels))),
            input_transform="multiple_select",
            loss_decode=loss_decode,
            output_bias=output_bias,
            threshold=threshold,
        )
        self.filters = filters = list(filters[:levels])
        self.pixel_shuffle = pixel_shuffle
        skips, below = list(in_channels[1:-1]), [*filters[1:], in_channels[-1]]
        refiners: list[nn.Module] = []
        if not pixel_shuffle:
            self.image_skip = (
                double_conv(in_channels[0], filters[0]) if from_image else nn.Identity()
            )
            skips.insert(0, filters[0] if from_image else in_channels[0])
            refiners.append(conv_bn_relu(filters[0], filters[0]))
        refiners += [
            nn.Sequential(*(ResidualBlock(width) for _ in range(residual_blocks)))
            for width in filters[len(refiners) :]
        ]
        self.levels = nn.ModuleList(
            DecoderLevel(coarse, skip, width, refine, upsampling, fast)
            for coarse, skip, width, refine in zip(below, skips, filters, refiners, strict=True)
        )
        self.conv_seg = nn.Conv2d(filters[0], 4 if pixel_shuffle else 1, 3, padding=1)

    def decode(self, maps: Sequence[Any]) -> list[Tensor]:
        """The output of every level, finest first."""
        skips = maps[1:-1] if self.pixel_shuffle else [self.image_skip(maps[0]), *maps[1:-1]]
        outputs = [maps[-1]]
        for level, skip in zip(reversed(self.levels), reversed(skips), strict=True):
            outputs.insert(0, level(outputs[0], skip))
        return outputs[:-1]

    def cls_seg(self, feat: Tensor) -> Tensor:
        logits = super().cls_seg(feat)
        return F.pixel_shuffle(logits, 2) if self.pixel_shuffle else logits

    def forward(self, maps: Sequence[Any]) -> Tensor:
        return self.cls_seg(self.decode(maps)[0])
