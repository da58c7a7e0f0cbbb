"""Cutting timm's EfficientNets into one stage for each stride."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from timm.layers import BatchNormAct2d
from torch import nn

from crack_mm.models.backbones.norms import plain_norm
from crack_mm.models.backbones.pruning import narrow_block


def cut_at_skips(network: Any, groups: Sequence[float] | None) -> nn.ModuleList:
    """Stages that end where the U-Net paper takes its skips.

    Those are not stage outputs: they are the activations after the 1x1 expansion of each stride-2
    block, and after the 1x1 head convolution.

    Args:
        groups: For a small model: the share of their inner channels to keep, for each of the
            first few of the seven groups of blocks. The rest are dropped, and the skips are stage
            outputs. Four or five groups end at stride 16. The first group is always kept whole.
    """
    if groups:
        network.blocks = network.blocks[: len(groups)]
        for group, share in zip(network.blocks[1:], groups[1:], strict=False):
            for block in group:
                narrow_block(block, share)
    blocks = [block for group in network.blocks for block in group]
    halving = [block for block in blocks if _halves(block)]
    _pair_convs_with_norms(network)
    stages = [nn.Sequential(network.conv_stem, network.bn1)]
    for block in blocks:
        if block in halving:
            if not groups:  # It has no shortcut, so its expansion can end the stage before it.
                stages[-1].extend([block.conv_pw, block.bn1])
                block.conv_pw = block.bn1 = nn.Identity()
            stages.append(nn.Sequential())
        stages[-1].append(block)
    if not groups:
        stages[-1].extend([network.conv_head, network.bn2])
    return nn.ModuleList(stages)


def _halves(block: Any) -> bool:
    """An anti-aliased block leaves its stride to a blur."""
    blur = getattr(block, "aa", nn.Identity())
    return block.conv_dw.stride == (2, 2) or not isinstance(blur, nn.Identity)


def _pair_convs_with_norms(network: nn.Module) -> None:
    """Turns each `conv, BatchNormAct2d` into `Sequential(conv, norm), activation`, which folds."""
    for parent in list(network.modules()):
        for (conv_name, conv), (name, fused) in pairwise(list(parent.named_children())):
            if isinstance(fused, BatchNormAct2d):
                setattr(parent, conv_name, nn.Sequential(conv, plain_norm(fused)))
                setattr(parent, name, fused.act)
