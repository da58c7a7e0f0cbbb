"""A small decoder in which frozen features say what is a crack, and the photo says just where."""

from collections.abc import Sequence
from typing import Any

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn
from torch.nn import functional as F

from crack_mm.models.decode_heads.binary import BinaryHead

DARKEST = 0.04  # Added to the local brightness, so that noise in a black area is not blown up.
SMOOTHEST = 0.01  # Likewise, to the local roughness.


def local_contrast(grey: Tensor) -> Tensor:
    """(N, 2, H, W) from (N, 1, H, W) brightness between 0 and 1. Exposure hardly changes it.

    The first channel is a pixel's difference from its surroundings, as a share of them. The second
    is that over the surface's roughness, in which a faint line on smooth concrete stands out.
    """
    surroundings = _local_mean(grey)
    contrast = (grey - surroundings) / (surroundings + DARKEST)
    salience = contrast / (_local_mean(contrast.abs()) + SMOOTHEST)
    return torch.cat([4 * contrast.clamp(max=1), 0.5 * salience.clamp(-8, 8)], dim=1)


def _local_mean(maps: Tensor) -> Tensor:
    coarse = F.avg_pool2d(F.avg_pool2d(maps, 16), 3, stride=1, padding=1, count_include_pad=False)
    return F.interpolate(coarse, scale_factor=16.0, mode="bilinear")


def _layer(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Rise(nn.Module):
    """Doubles a level's resolution, and refines it with the photo's detail at that resolution."""

    def __init__(self, inputs: int, outputs: int, depth: int) -> None:
        super().__init__()
        self.spread = nn.ConvTranspose2d(inputs, outputs, 2, stride=2)
        self.refine = nn.Sequential(*(_layer(outputs, outputs) for _ in range(depth)))

    def forward(self, coarse: Tensor, detail: Tensor) -> Tensor:
        return self.refine(self.spread(coarse) + detail)


@MODELS.register_module()
class GuidedDecoder(BinaryHead):
    """Reads `[grey, features]`: (N, 1, H, W) brightness from 0 to 1, and features at stride 16.

    The layers that see the photo are few and narrow, or they would learn the painter's habits.

    Args:
        filters: The channels at strides 2, 4, 8 and 16.
        feature_dropout: The share of the features' channels that a training sample loses.
    """

    def __init__(
        self,
        in_channels: int,
        filters: Sequence[int] = (16, 32, 48, 96),
        feature_dropout: float = 0.2,
        loss_decode: Any = None,
        output_bias: float = -4.0,
        threshold: float | None = None,
    ) -> None:
        super().__init__(
            in_channels=in_channels,
            channels=filters[0],
            loss_decode=loss_decode,
            output_bias=output_bias,
            threshold=threshold,
        )
        self.filters = list(filters)
        half, quarter, eighth, patch = filters
        self.stem = nn.ModuleList(
            [
                _layer(2, half, kernel=6, stride=2),
                nn.Sequential(_layer(half, quarter, stride=2), _layer(quarter, quarter)),
                _layer(quarter, eighth, stride=2),
            ]
        )
        self.reduce = nn.Sequential(nn.Dropout2d(feature_dropout), _layer(in_channels, patch, 1))
        self.context = nn.Sequential(_layer(patch, patch), _layer(patch, patch))
        self.rises = nn.ModuleList(
            [Rise(patch, eighth, depth=2), Rise(eighth, quarter, depth=2), Rise(quarter, half, 1)]
        )
        self.conv_seg = nn.Conv2d(half, 4, 3, padding=1)  # A logit for each pixel of a 2x2 cell.

    def init_weights(self) -> None:
        super().init_weights()
        nn.init.normal_(self.conv_seg.weight, std=0.02)

    def decode(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        """The levels at strides 2, 4, 8 and 16."""
        grey, features = inputs
        detail = local_contrast(grey).contiguous(memory_format=torch.channels_last)
        details = []
        for stage in self.stem:
            detail = stage(detail)
            details.append(detail)
        reduced = self.reduce(features)
        levels = [reduced + self.context(reduced)]
        for rise, detail in zip(self.rises, reversed(details), strict=True):
            levels.insert(0, rise(levels[0], detail))
        return levels

    def cls_seg(self, feat: Tensor) -> Tensor:
        return F.pixel_shuffle(super().cls_seg(feat), 2)

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        return self.cls_seg(self.decode(inputs)[0])
