"""Finding out, by trying them, whether a head's losses teach it to mark cracks."""

from copy import deepcopy
from typing import Any

import torch
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from torch import nn

from crack_mm.errors import InputError
from crack_mm.ops import IGNORE


def check_losses(model: nn.Module) -> None:
    """On one channel, some stock losses crash, some are constant, and `DiceLoss` is inverted."""
    for head in model.modules():
        if not isinstance(head, BaseDecodeHead) or head.out_channels != 1:
            continue
        several = isinstance(head.loss_decode, nn.ModuleList)
        losses = list(head.loss_decode) if several else [head.loss_decode]
        gains = [_gain(loss) for loss in losses]
        if min(gains) < 0 or max(gains) == 0:
            worst = losses[gains.index(min(gains))]
            raise InputError(
                f"{type(worst).__name__}, as it is set, cannot train a head of one channel. Use "
                "BCEDiceLoss, or CrossEntropyLoss with use_sigmoid=True."
            )


@torch.no_grad()
def _gain(loss: Any) -> float:
    """How much less the right answer costs than its opposite."""
    loss = deepcopy(loss).cpu().eval()
    target = torch.eye(32, dtype=torch.long).repeat(2, 1, 1)
    right = 8 * (target[:, None] - 0.5)
    try:
        costs = [float(loss(logits, target, ignore_index=IGNORE)) for logits in (right, -right)]
    except (AssertionError, IndexError, TypeError):
        return -1  # It wants a second channel, or other arguments.
    return round(costs[1] - costs[0], 5)
