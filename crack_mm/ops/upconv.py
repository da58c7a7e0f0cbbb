"""An exact, cheaper form of "upsample, concatenate, convolve"."""

from torch import Tensor
from torch.nn import functional as F


def conv_upsampled_with_skip(coarse: Tensor, skip: Tensor, weight: Tensor) -> Tensor:
    """`conv2d(cat([nearest_x2(coarse), skip]), weight, padding=1)` for a 3x3 `weight`.

    A convolution of a concatenation is a sum of two, so nothing is copied. Neighbouring taps on
    an upsampled map read the same pixel, so they merge into a 4x4 transposed convolution of
    stride 2, at 4/9 of the work.
    """
    split = coarse.shape[1]
    taps = F.pad(weight[:, :split].flip(2, 3), (1, 1, 1, 1))
    taps = taps[:, :, 1:] + taps[:, :, :-1]
    taps = taps[..., 1:] + taps[..., :-1]
    upsampled = F.conv_transpose2d(coarse, taps.transpose(0, 1), stride=2, padding=1)
    return F.conv2d(skip, weight[:, split:], padding=1).add_(upsampled)
