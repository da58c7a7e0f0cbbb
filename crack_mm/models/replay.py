"""Training samples that are kept with their features, to be shown again."""

from collections import deque
from dataclasses import dataclass

import numpy as np
from torch import Tensor

LEAST_ERROR = 0.05  # So that a sample which was right once still comes up.


@dataclass
class Encoded:
    """A crop that the frozen encoder has seen.

    Attributes:
        grey: (1, H, W) brightness from 0 to 1.
        features: (H / 16, W / 16, C).
        target: (1, H, W) uint8.
        error: From 0 to 1: how wrong the model was when it last saw this crop.
    """

    grey: Tensor
    features: Tensor
    target: Tensor
    error: float = 1.0


class Replay:
    """The latest crops. Painting and encoding one costs four times as much as training on it.

    They are not saved in a checkpoint, so a resumed run starts to collect them again.

    Args:
        repeats: How many kept crops join a batch for each new one.
        capacity: How many are kept. One of 256 px takes about 1 MB.
        focus: A crop is drawn in proportion to its error to this power, so 0 draws evenly.
    """

    def __init__(self, repeats: int = 0, capacity: int = 2000, focus: float = 0.0) -> None:
        self.repeats = repeats
        self.focus = focus
        self.kept: deque[Encoded] = deque(maxlen=capacity if repeats else 0)

    def mixed_with(self, new: list[Encoded]) -> list[Encoded]:
        """`new` and some earlier crops of the same size. The new ones are kept in turn."""
        if self.kept and self.kept[0].target.shape != new[0].target.shape:
            self.kept.clear()
        drawn = self._draw(min(self.repeats * len(new), len(self.kept)))
        self.kept.extend(new)
        return new + drawn

    def _draw(self, count: int) -> list[Encoded]:
        if not count:
            return []
        weights = (np.array([crop.error for crop in self.kept]) + LEAST_ERROR) ** self.focus
        chosen = np.random.choice(len(weights), count, replace=False, p=weights / weights.sum())
        return [self.kept[index] for index in chosen]
