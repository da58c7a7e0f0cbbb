"""An exact, cheaper form of "upsample, concatenate, convolve"."""

from torch import Tensor
from torch.nn import functional as F


def split_weight(weight: Tensor, coarse_channels: int) -> tuple[Tensor, Tensor]:
    """A 3x3 `weight` over `cat([nearest_x2(coarse), skip])`, as one weight for each of the two.

    Neighbouring taps on an upsampled map read the same pixel, so they merge into a 4x4 transposed
    convolution of stride 2, at 4/9 of the work.
    """
    taps = F.pad(weight[:, :coarse_channels].flip(2, 3), (1, 1, 1, 1))
    taps = taps[:, :, 1:] + taps[:, :, :-1]
    taps = taps[..., 1:] + taps[..., :-1]
    return taps.transpose(0, 1), weight[:, coarse_channels:]


def conv_upsampled_with_skip(
    coarse: Tensor, skip: Tensor, coarse_weight: Tensor, skip_weight: Tensor, bias: Tensor | None
) -> Tensor:
    """A convolution of a concatenation is a sum of two, so nothing is copied."""
    upsampled = F.conv_transpose2d(coarse, coarse_weight, stride=2, padding=1)
    return F.conv2d(skip, skip_weight, bias, padding=1).add_(upsampled)
