"""Test-time augmentation of a stream of tiles."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

import numpy as np
import torch

from crack_mm.inference.card import ModelCard
from crack_mm.ops.views import View, average_views, list_views, scaled_shapes, show


def run_with_views(
    run: Callable[[Iterable[np.ndarray]], Iterator[np.ndarray]],
    tiles: Iterable[np.ndarray],
    card: ModelCard,
) -> Iterator[np.ndarray]:
    """Sends every view of every tile through `run`, which may work ahead, and averages them."""
    pending: deque[tuple[tuple[int, int], list[View]]] = deque()

    def all_views() -> Iterator[np.ndarray]:
        for tile in tiles:
            shape = tile.shape[0], tile.shape[1]
            views = list_views(scaled_shapes(shape, card.scales), card.symmetries)
            pending.append((shape, views))
            image = torch.from_numpy(tile.astype(np.float32)).permute(2, 0, 1)
            yield from (show(image, view).permute(1, 2, 0).numpy() for view in views)

    maps = run(all_views())
    for first in maps:
        shape, views = pending.popleft()
        own = islice(chain([first], maps), len(views))
        yield average_views((torch.from_numpy(m)[None] for m in own), views, shape)[0].numpy()
