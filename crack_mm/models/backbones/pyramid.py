"""Finding out, by running it, which maps a backbone gives."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from crack_mm.errors import InputError

STRIDE = 32
_SIDE = 2 * STRIDE


@dataclass(frozen=True)
class Pyramid:
    """For strides 1, 2, 4 and so on: the index of the backbone's map, if any, and its channels.

    The image stands in for a missing map at stride 1. Other missing maps have no channels.
    `all_channels` are those of the backbone's maps, in its own order.
    """

    indices: list[int | None]
    channels: list[int]
    all_channels: list[int]

    @classmethod
    def of(cls, backbone: nn.Module, in_channels: int) -> "Pyramid":
        image = torch.zeros(1, in_channels, _SIDE, _SIDE)
        maps = _dry_run(backbone, image)
        by_level = {
            level: index
            for index, found in enumerate(maps)
            for level in range(STRIDE.bit_length())
            if found is not image and found.shape[2:] == (_SIDE >> level, _SIDE >> level)
        }
        if len(by_level) < 2:
            raise InputError(
                f"At {_SIDE} px, model.backbone gives {[list(m.shape) for m in maps]}. "
                "The decoder needs maps at several strides up to 32: set its out_indices."
            )
        indices = [by_level.get(level) for level in range(max(by_level) + 1)]
        channels = [0 if index is None else maps[index].shape[1] for index in indices]
        all_channels = [found.shape[1] for found in maps]
        return cls(indices, [channels[0] or in_channels, *channels[1:]], all_channels)

    def arrange(self, image: Tensor, maps: Sequence[Tensor]) -> list[Tensor | None]:
        first, *rest = (None if index is None else maps[index] for index in self.indices)
        return [image if first is None else first, *rest]


@torch.no_grad()
def _dry_run(backbone: nn.Module, image: Tensor) -> list[Tensor]:
    backbone.eval()  # Some backbones' `eval` returns nothing.
    try:
        maps = backbone(image)
    except (AssertionError, RuntimeError) as error:
        raise InputError(f"model.backbone must take images of any size, but: {error}") from error
    backbone.train()
    return [maps] if isinstance(maps, Tensor) else list(maps)
