"""Narrowing an inverted-residual block, so that most of what it has learnt stays."""

from typing import Any

from torch import Tensor, nn

VECTOR = 8  # Channels come in multiples of this, which a CPU's registers hold.


def narrow_block(block: Any, share: float) -> None:
    """Keeps the `share` of a timm block's inner channels that add most to its output."""
    reach = block.conv_pwl.weight.norm(dim=0).flatten() * block.bn2.weight.abs()
    count = VECTOR * max(1, round(share * len(reach) / VECTOR))
    kept = reach.topk(min(count, len(reach))).indices.sort().values
    for layer in (block.conv_pw, block.bn1, block.conv_dw, block.bn2, block.se.conv_expand):
        _keep_outputs(layer, kept)
    for conv in (block.se.conv_reduce, block.conv_pwl):
        conv.weight = nn.Parameter(conv.weight[:, kept])
        conv.in_channels = len(kept)
    block.conv_dw.in_channels = block.conv_dw.groups = len(kept)


def _keep_outputs(layer: Any, kept: Tensor) -> None:
    for name, values in layer.state_dict(keep_vars=True).items():
        if values.ndim:
            learnt = isinstance(values, nn.Parameter)
            setattr(layer, name, nn.Parameter(values[kept]) if learnt else values[kept])
    setattr(layer, "out_channels" if isinstance(layer, nn.Conv2d) else "num_features", len(kept))
