"""The only tiling, scaling and test-time augmentation, for every model and every caller."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple, Protocol

import numpy as np

from crack_mm.errors import InputError
from crack_mm.inference.card import ModelCard
from crack_mm.ops import Shape
from crack_mm.ops.bitmask import ReadRows
from crack_mm.ops.tiles import blend_bands, cut_tiles
from crack_mm.ops.views import View, list_views, merge_views, show, turned_views, zooms_for


class _Tile(NamedTuple):
    pixels: np.ndarray
    views: list[View]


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

    @property
    def backend_name(self) -> str:
        return self.backend.name

    def maps(self, photos: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """The (H, W) float32 probabilities of each (H, W, 3) photo, with values from 0 to 255."""
        shapes: deque[Shape] = deque()

        def tiles() -> Iterator[_Tile]:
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

    def _is_one_view(self, photo: np.ndarray) -> bool:
        fits = photo.shape[0] <= self.card.tile[0] and photo.shape[1] <= self.card.tile[1]
        return fits and not self.tta and not self.card.zooms

    def _tiles(self, shape: Shape, read_rows: ReadRows) -> Iterator[_Tile]:
        card, zooms = self.card, zooms_for(shape, self.card.zooms)
        for pixels in cut_tiles(read_rows, shape, card.tile, card.overlap):
            if self.tta:
                yield _Tile(pixels, list_views(shape, zooms, card.scales, card.symmetries))
            else:
                yield _Tile(pixels, turned_views(pixels, zooms) if card.zooms else [View()])

    def _blend(self, maps: Iterator[np.ndarray], shape: Shape) -> Iterator[np.ndarray]:
        return blend_bands(maps, shape, self.card.tile, self.card.overlap)

    def _predict(self, tiles: Iterable[_Tile], many: bool) -> Iterator[np.ndarray]:
        """All views go through the back end as one stream, so that it never runs dry."""
        pending: deque[_Tile] = deque()

        def shown() -> Iterator[np.ndarray]:
            for tile in tiles:
                pending.append(tile)
                yield from (show(tile.pixels, view) for view in tile.views)

        answers = self.backend.run(shown(), many)
        for first_view in answers:
            tile = pending.popleft()
            own = [first_view, *islice(answers, len(tile.views) - 1)]
            if not all(np.isfinite(answer).all() for answer in own):
                raise InputError("The model's answer is not finite: it is broken. Train it again.")
            yield merge_views(own, tile.views, tile.pixels.shape[:2])
