"""The only tiling, scaling and test-time augmentation, for every model and every caller."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Protocol

import numpy as np

from crack_mm.errors import InputError
from crack_mm.inference.card import ModelCard
from crack_mm.ops.tiles import blend_bands, cut_tiles
from crack_mm.ops.views import Shape, View, bring_back, list_views, show

ReadRows = Callable[[slice], np.ndarray]


class Backend(Protocol):
    @property
    def name(self) -> str:
        """The runtime and the precision."""

    def run(self, images: Iterable[np.ndarray], many: bool) -> Iterator[np.ndarray]:
        """The (H, W) map of each (H, W, 3) RGB image. With `many`, it may work ahead."""


@dataclass(frozen=True)
class Pipeline:
    """Cuts a photo into tiles, averages each tile's views, and blends the tiles.

    It asks nothing of a network but a map of the size that it was shown. Padding to a stride or a
    patch size, and any lower resolution inside, are the network's own affair.
    """

    backend: Backend
    card: ModelCard
    tta: bool = False

    def maps(self, photos: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """The (H, W) float32 probabilities of each (H, W, 3) photo, with values from 0 to 255."""
        shapes: deque[Shape] = deque()

        def tiles() -> Iterator[tuple[np.ndarray, list[View]]]:
            for photo in photos:
                shapes.append((photo.shape[0], photo.shape[1]))
                yield from self._tiles(shapes[-1], photo.__getitem__)

        alone = isinstance(photos, list) and len(photos) == 1 and self._is_one_view(photos[0])
        maps = self._predict(tiles(), many=not alone)
        for first_tile in maps:
            bands = list(self._blend(chain([first_tile], maps), shapes.popleft()))
            yield bands[0] if len(bands) == 1 else np.concatenate(bands)

    def bands(self, shape: Shape, read_rows: ReadRows) -> Iterator[np.ndarray]:
        """Probabilities, in strips from top to bottom, of an image too large to hold."""
        return self._blend(self._predict(self._tiles(shape, read_rows), many=True), shape)

    def _views(self, shape: Shape) -> list[View]:
        return list_views(shape, self.card.scales, self.card.symmetries) if self.tta else [View()]

    def _is_one_view(self, photo: np.ndarray) -> bool:
        rows, columns = photo.shape[:2]
        fits = rows <= self.card.tile[0] and columns <= self.card.tile[1]
        return fits and len(self._views((rows, columns))) == 1

    def _tiles(self, shape: Shape, read_rows: ReadRows) -> Iterator[tuple[np.ndarray, list[View]]]:
        views = self._views(shape)
        for tile in cut_tiles(read_rows, shape, self.card.tile, self.card.overlap):
            yield tile, views

    def _blend(self, maps: Iterator[np.ndarray], shape: Shape) -> Iterator[np.ndarray]:
        return blend_bands(maps, shape, self.card.tile, self.card.overlap)

    def _predict(
        self, tiles: Iterable[tuple[np.ndarray, list[View]]], many: bool
    ) -> Iterator[np.ndarray]:
        """All views go through the back end as one stream, so that it never runs dry."""
        pending: deque[tuple[Shape, list[View]]] = deque()

        def shown() -> Iterator[np.ndarray]:
            for tile, views in tiles:
                pending.append(((tile.shape[0], tile.shape[1]), views))
                yield from (show(tile, view) for view in views)

        answers = self.backend.run(shown(), many)
        for first_view in answers:
            shape, views = pending.popleft()
            own = zip(chain([first_view], islice(answers, len(views) - 1)), views, strict=True)
            yield _average([bring_back(answer, view, shape) for answer, view in own])


def _average(maps: list[np.ndarray]) -> np.ndarray:
    mean = maps[0] if len(maps) == 1 else (sum(maps[1:], maps[0]) / len(maps)).clip(0, 1)
    if not np.isfinite(mean).all():
        raise InputError("The model's answer is not finite: its weights or settings are broken.")
    return np.ascontiguousarray(mean)
