"""Whole images as tensors: mirrored borders, luma, and work done patch by patch."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional as F

LUMA = (0.299, 0.587, 0.114)


def to_luma(images: Tensor) -> Tensor:
    """(N, 1, H, W) from RGB images; grey ones pass through."""
    if images.shape[1] == 1:
        return images
    red, green, blue = images.split(1, dim=1)
    return LUMA[0] * red + LUMA[1] * green + LUMA[2] * blue


def mirror_pad(images: Tensor, multiple: int, margin: int = 0) -> Tensor:
    """Adds `margin` all round, and then extends the bottom and the right to a `multiple`.

    It mirrors, since a constant pad looks like an edge. Unlike `F.pad`, it also takes an image
    that is smaller than its pad.
    """
    for axis in (2, 3):
        size = images.shape[axis]
        end = size + margin + -(size + 2 * margin) % multiple
        if end > size:
            index = torch.arange(-margin, end, device=images.device) % (2 * size)
            images = images.index_select(axis, torch.minimum(index, 2 * size - 1 - index))
    return images


def map_patches(images: Tensor, work: Callable[[Tensor], Tensor], side: int) -> Tensor:
    """Applies `work` to half-overlapping patches of (N, 1, H, W) images, and blends the results.

    Hann windows at half overlap add up to 1 and reach 0 at a patch's edge, so no seam is left.
    It takes a row of patches at a time, which bounds the memory.
    """
    step = side // 2
    padded = mirror_pad(images, step, margin=step)
    hann = torch.sin(torch.pi * (torch.arange(side, device=images.device) + 0.5) / side) ** 2
    blended = torch.zeros_like(padded)
    for top in range(0, padded.shape[2] - step, step):
        strip = padded[:, :, top : top + side]
        patches = F.unfold(strip, side, stride=step).transpose(1, 2).reshape(-1, 1, side, side)
        done = (work(patches) * hann[:, None] * hann).reshape(len(images), -1, side * side)
        blended[:, :, top : top + side] += F.fold(
            done.transpose(1, 2), strip.shape[2:], side, stride=step
        )
    return blended[..., step : step + images.shape[2], step : step + images.shape[3]]
