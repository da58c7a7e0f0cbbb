"""Cutting a grid of tokens into equal windows, and putting it together again.

It is all arithmetic on sizes, with no branch, so that a traced graph holds at any size.
"""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Spans:
    """The fewest equal spans that cover an axis. They overlap where it does not divide evenly.

    Attributes:
        taken: The axis' index at each place of the spans, laid end to end.
        kept: The place in `taken` that stands for each index of the axis.
    """

    count: int
    side: int
    taken: Tensor
    kept: Tensor

    @classmethod
    def along(cls, length: int, longest: int, device: torch.device) -> "Spans":
        count = (length + longest - 1) // longest
        side = (length + count - 1) // count
        numbers, indices = torch.arange(count, device=device), torch.arange(length, device=device)
        steps = numbers[-1:].clamp(min=1)
        starts = (numbers * (length - side) + steps - 1) // steps
        taken = (starts[:, None] + indices[:side]).flatten()
        owners = indices * count // length
        return cls(count, side, taken, kept=owners * side + indices - starts[owners])


@dataclass(frozen=True)
class Windows:
    """The windows of (N, H, W, C) grids."""

    down: Spans
    across: Spans

    @classmethod
    def over(cls, grids: Tensor, longest: int) -> "Windows":
        return cls(*(Spans.along(grids.shape[axis], longest, grids.device) for axis in (1, 2)))

    @property
    def shape(self) -> tuple[int, int]:
        return self.down.side, self.across.side

    def split(self, grids: Tensor) -> Tensor:
        """(N * windows, tokens of a window, C)."""
        down, across, channels = self.down, self.across, int(grids.shape[3])
        spread = grids.index_select(1, down.taken).index_select(2, across.taken)
        spread = spread.reshape(-1, down.side, across.count, across.side, channels)
        return spread.transpose(1, 2).reshape(-1, down.side * across.side, channels)

    def join(self, tokens: Tensor) -> Tensor:
        """Undoes `split`, with any number of channels."""
        down, across, channels = self.down, self.across, int(tokens.shape[2])
        spread = tokens.reshape(-1, across.count, down.side, across.side, channels).transpose(1, 2)
        spread = spread.reshape(-1, down.count * down.side, across.count * across.side, channels)
        return spread.index_select(1, down.kept).index_select(2, across.kept)
