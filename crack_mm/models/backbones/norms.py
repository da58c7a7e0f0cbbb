"""Taking timm's activations out of its batch norms.

SyncBN conversion and norm folding replace a norm whole, which would drop the activation inside it.
"""

from timm.layers import BatchNormAct2d
from torch import nn


def plain_norm(fused: BatchNormAct2d) -> nn.BatchNorm2d:
    norm = nn.BatchNorm2d(fused.num_features, fused.eps, fused.momentum)
    norm.load_state_dict(fused.state_dict())
    return norm


def separate_activations(network: nn.Module) -> None:
    for parent in list(network.modules()):
        for name, fused in list(parent.named_children()):
            if isinstance(fused, BatchNormAct2d):
                setattr(parent, name, nn.Sequential(plain_norm(fused), fused.drop, fused.act))
