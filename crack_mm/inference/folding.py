"""Exact rewrites that make a trained segmentor cheaper to run."""

from typing import Any

import torch
from mmcv.cnn import ConvModule
from torch import nn
from torch.nn.modules.batchnorm import _BatchNorm
from torch.nn.utils import fuse_conv_bn_eval

# Products of smaller weights can be denormal, which a CPU computes many times more slowly.
NEGLIGIBLE = 1e-20


@torch.no_grad()
def prepare(segmentor: Any, device: str, fast: bool) -> None:
    """Rewrites `segmentor` for prediction on `device`. It can no longer be trained."""
    segmentor.auxiliary_head = None
    segmentor.float().requires_grad_(False)
    segmentor.eval()
    if fast:
        for module in list(segmentor.modules()):
            _fold_norms(module)
        for module in list(segmentor.modules()):
            if device == "cpu" and hasattr(module, "prepare_for_cpu"):
                module.prepare_for_cpu()
        for weights in segmentor.parameters():
            weights.copy_(nn.functional.hardshrink(weights, NEGLIGIBLE))
    set_fast(segmentor, fast)
    layout = torch.channels_last if fast else torch.contiguous_format
    nn.Module.to(segmentor.to(device), memory_format=layout)


def set_fast(segmentor: nn.Module, fast: bool) -> None:
    """Switches mixed precision and the layers' own fast forms."""
    for module in segmentor.modules():
        if hasattr(module, "fast"):
            module.fast = fast  # type: ignore[assignment]


def _fold_norms(module: Any) -> None:
    """Only where the order of the layers is certain. mmcv's `fuse_conv_bn` guesses it."""
    if isinstance(module, ConvModule) and module.order[:2] == ("conv", "norm"):
        if _can_fold(module.conv, module.norm):
            module.conv = fuse_conv_bn_eval(module.conv, module.norm)
            setattr(module, module.norm_name, nn.Identity())
    elif type(module).forward is nn.Sequential.forward:
        for index in range(len(module) - 1):
            if _can_fold(module[index], module[index + 1]):
                module[index] = fuse_conv_bn_eval(module[index], module[index + 1])
                module[index + 1] = nn.Identity()


def _can_fold(conv: Any, norm: Any) -> bool:
    """A norm with a `forward` of its own may hold an activation."""
    plain = getattr(type(norm), "forward", None) in (_BatchNorm.forward, nn.SyncBatchNorm.forward)
    return isinstance(conv, nn.Conv2d) and plain and norm.track_running_stats
