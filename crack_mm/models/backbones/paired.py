"""A trained encoder with the general model's frozen features beside it."""

import torch
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn

from crack_mm.errors import InputError


@MODELS.register_module()
class PairedEncoder(BaseModule):
    """The maps of `trained`, with the features of `frozen` joined to the one of their stride.

    The trained encoder learns where a data set's labels end. The frozen one cannot learn a few
    photos by heart, and so keeps its idea of a crack on other surfaces.

    Args:
        channels: What the frozen features are reduced to.
        dropout: The share of their channels that a training sample loses.
    """

    def __init__(
        self, trained: dict, frozen: dict, channels: int = 256, dropout: float = 0.2
    ) -> None:
        super().__init__()
        self.trained = MODELS.build(trained)
        self.frozen = MODELS.build(frozen)
        self.reduce = nn.Sequential(
            nn.Dropout2d(dropout),
            nn.Conv2d(self.frozen.out_channels, channels, 1, bias=False),
            nn.BatchNorm2d(channels),
            nn.ReLU(inplace=True),
        )

    def forward(self, images: Tensor) -> list[Tensor]:
        maps, features = list(self.trained(images)), self.reduce(self.frozen(images))
        for index, found in enumerate(maps):
            if found.shape[2:] == features.shape[2:]:
                maps[index] = torch.cat([found, features.to(found.dtype)], dim=1)
                return maps
        raise InputError("model.backbone.trained gives no map at the frozen features' stride.")
