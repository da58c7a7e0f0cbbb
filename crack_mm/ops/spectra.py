"""AIFT's two pieces of maths. Both run in float32, whatever autocast is in force."""

import math

import torch
from torch import Tensor


def spectrum(patches: Tensor) -> Tensor:
    """The centred log magnitude of (N, 1, P, P) patches, from about -1 to 1 as they are."""
    side = patches.shape[-1]
    # Shifted to be positive, or a dark patch and a bright one would have the same magnitude.
    fourier = torch.fft.fftshift(torch.fft.fft2(patches.float() + 1), dim=(-2, -1))
    return 2 * fourier.abs().log1p() / math.log1p(2 * side**2) - 1


def jeffrey_divergence(given: Tensor, generated: Tensor) -> Tensor:
    """`x ln(x/m) + y ln(y/m)` with `m = (x + y)/2`, for each pixel of values in (0, 1]."""
    x, y = given.float(), generated.float()
    mean = (x + y) / 2
    return (x * (x / mean).log() + y * (y / mean).log()).clamp(min=0)
