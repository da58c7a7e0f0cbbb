"""Wide Gaussian filters on (N, 1, H, W) tensors. They use the FFT, and so stay in float32."""

import math
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from crack_mm.ops.patches import mirror_pad

REACH = 2.5  # In sigmas.


def oriented_blurs(
    images: Tensor, along: float, across: float, angles: Sequence[float]
) -> Iterator[Tensor]:
    """The images blurred with sigma `along` in each direction in turn, and `across` across it."""
    radius = math.ceil(REACH * max(along, across))
    padded = mirror_pad(images.float(), 32, radius)
    size, fourier = padded.shape[2:], torch.fft.rfft2(padded)
    x = torch.arange(-radius, radius + 1, device=images.device)
    y = x[:, None]
    for angle in angles:
        cos, sin = math.cos(angle), math.sin(angle)
        kernel = torch.exp(
            -(((x * cos + y * sin) / along) ** 2 + ((y * cos - x * sin) / across) ** 2) / 2
        )
        blurred = torch.fft.irfft2(fourier * torch.fft.rfft2(kernel / kernel.sum(), size), size)
        yield blurred[..., 2 * radius :, 2 * radius :][..., : images.shape[2], : images.shape[3]]


def gaussian_blur(images: Tensor, sigma: float) -> Tensor:
    return next(oriented_blurs(images, sigma, sigma, [0])) if sigma else images
