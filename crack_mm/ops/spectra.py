"""AIFT's two pieces of maths. Both run in float32, whatever autocast is in force."""

import math

import torch
from torch import Tensor


def spectrum(patches: Tensor, phase_radius: int = 0) -> Tensor:
    """The centred log magnitude of (N, 1, P, P) patches, from about -1 to 1 as they are.

    A magnitude holds no positions. Within `phase_radius` cycles of the centre, signed Hartley
    coefficients take its place: they tell where the shading lies, but are too coarse for a crack.
    """
    side = patches.shape[-1]
    # Shifted to be positive, or a dark patch and a bright one would have the same magnitude.
    fourier = torch.fft.fftshift(torch.fft.fft2(patches.float() + 1), dim=(-2, -1))
    magnitude = 2 * fourier.abs().log1p() / math.log1p(2 * side**2) - 1
    if not phase_radius:
        return magnitude
    cycles = torch.arange(side, device=patches.device) - side // 2
    squared = cycles[:, None] ** 2 + cycles**2
    hartley = ((fourier.real - fourier.imag) / side).asinh()
    return torch.where((squared > 0) & (squared <= phase_radius**2), hartley, magnitude)


def jeffrey_divergence(given: Tensor, generated: Tensor) -> Tensor:
    """`x ln(x/m) + y ln(y/m)` with `m = (x + y)/2`, for each pixel of values in (0, 1]."""
    x, y = given.float(), generated.float()
    mean = (x + y) / 2
    return (x * (x / mean).log() + y * (y / mean).log()).clamp(min=0)
