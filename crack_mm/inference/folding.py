"""Exact rewrites that make a trained segmentor cheaper to run."""

from itertools import pairwise
from typing import Any

import torch
from mmcv.cnn import ConvModule
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm
from torch.nn.utils import fuse_conv_bn_eval

from crack_mm.models.decode_heads.residual import DecoderLevel
from crack_mm.ops.upconv import conv_upsampled_with_skip, split_weight

# Products of smaller weights can be denormal, which a CPU computes many times more slowly.
NEGLIGIBLE = 1e-20


class SplitLevel(nn.Module):
    """A `DecoderLevel` with its norm folded, and its weight split once and for all."""

    def __init__(self, level: DecoderLevel) -> None:
        super().__init__()
        self.weights = nn.ParameterList(split_weight(level.merge.conv.weight, level.coarse))
        self.bias = level.merge.conv.bias
        self.refine = level.refine

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        coarse_weight, skip_weight = self.weights
        merged = conv_upsampled_with_skip(coarse, skip, coarse_weight, skip_weight, self.bias)
        return self.refine(merged.relu_())


@torch.no_grad()
def fold(segmentor: Any, split_levels: bool) -> None:
    """Rewrites `segmentor` in place. It can no longer be trained."""
    for module in list(segmentor.modules()):
        _fold_norms(module)
    if split_levels and hasattr(segmentor.decode_head, "levels"):
        levels = segmentor.decode_head.levels
        for index, level in enumerate(levels):
            if (
                isinstance(level, DecoderLevel)
                and level.splits
                and type(level.merge.norm) is nn.Identity
            ):
                levels[index] = SplitLevel(level)
    for weights in segmentor.parameters():
        if weights.is_floating_point():
            weights.copy_(nn.functional.hardshrink(weights, NEGLIGIBLE))


def _fold_norms(module: nn.Module) -> None:
    """Only where the order of the layers is certain. mmcv's `fuse_conv_bn` guesses it."""
    if isinstance(module, ConvModule) and module.with_norm and module.order[:2] == ("conv", "norm"):
        pairs = [("conv", module.norm_name)]
    elif type(module).forward is nn.Sequential.forward:
        pairs = list(pairwise(module._modules))
    else:
        return
    for first, second in pairs:
        conv, norm = getattr(module, first), getattr(module, second)
        if isinstance(conv, nn.Conv2d) and _is_plain_norm(norm):
            setattr(module, first, fuse_conv_bn_eval(conv, norm))
            setattr(module, second, nn.Identity())


def _is_plain_norm(layer: Any) -> bool:
    """A subclass with a `forward` of its own may hold an activation."""
    plain = type(layer).forward in (_BatchNorm.forward, nn.SyncBatchNorm.forward)
    return plain and layer.track_running_stats
