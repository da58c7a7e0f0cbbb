"""The public way to predict. With a compiled graph at hand, it imports no torch."""

import ctypes
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from crack_mm.errors import InputError
from crack_mm.inference.cache import read_graph, write_graph
from crack_mm.inference.card import ModelCard
from crack_mm.inference.openvino_backend import OpenVinoBackend
from crack_mm.io.files import file_digest
from crack_mm.io.images import as_photo
from crack_mm.io.starter import resolve_model
from crack_mm.ops.tiles import blend_bands, cut_tiles
from crack_mm.progress import map_ahead

Image = str | os.PathLike | np.ndarray
Shape = tuple[int, int]
ReadRows = Callable[[slice], np.ndarray]

# Compiling takes 1 to 6 s, once for each model. A single photo repays it only if it is large.
WORTH_COMPILING_PIXELS = 8_000_000
WORTH_COMPILING_SERIES = 3, 500_000  # Images, and their pixels in all.


class Predictor:
    """Finds cracks in photos of any size, at their own resolution.

    Args:
        model: A checkpoint, a file from `crack-mm export`, or a built segmentor, which is copied.
            The default is the starter model.
        device: Such as `cpu` or `cuda:1`. The default is a GPU if there is one.
        tta: Averages over the model's views, which takes several times as long.
        fast: False gives plain PyTorch in float32.
        compiled: Uses `torch.compile`, with CUDA graphs on a GPU.

    Attributes:
        card: The model's `threshold`, among other things.
        digest: Tells model files apart; None for a built segmentor.
    """

    def __init__(
        self,
        model: Any = None,
        device: Any = None,
        *,
        tta: bool = False,
        fast: bool = True,
        compiled: bool = False,
    ) -> None:
        self.tta = tta
        self.digest: str | None = None
        self._backend: Any = None
        self._images = self._pixels = 0
        on_cpu = str(device) == "cpu" or (device is None and not _has_cuda_driver())
        if model is None or isinstance(model, str | os.PathLike):
            model = resolve_model(model)
            self.digest = file_digest(model)
            if model.suffix == ".onnx":
                self._backend = _open_onnx(model, fast, device)
            elif on_cpu and fast and not compiled and (graph := read_graph(self.digest)):
                self._backend = OpenVinoBackend(graph)
        self._may_compile = False
        if self._backend:
            self.card: ModelCard = self._backend.card
        else:
            self._start_in_torch(model, device, fast, compiled)

    @property
    def threshold(self) -> float:
        return self.card.threshold

    @property
    def backend(self) -> str:
        """The runtime and the precision that are in use."""
        return self._backend.name

    def __call__(self, image: Image) -> np.ndarray:
        """(H, W) float32 probabilities of a file, or of an array: grey, RGB or RGBA."""
        return next(self.map_pixels([as_photo(image)]))

    def map(self, images: Iterable[Image]) -> Iterator[np.ndarray]:
        """The probabilities of each image in turn. Decoding and predicting run ahead."""
        if isinstance(images, str | os.PathLike):
            raise InputError(f"Predictor.map takes several images. Call the Predictor on {images}.")
        return self.map_pixels(map_ahead(as_photo, images))

    def map_pixels(self, photos: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """As `map`, for (H, W, 3) RGB values from 0 to 255, which are taken as they are."""
        many = not isinstance(photos, list) or len(photos) != 1 or self._is_tiled(photos[0].shape)
        waiting = iter(photos)
        for first in waiting:  # One at a time until the back end is settled, and then all the rest.
            self._count(first.shape)
            yield from self._stream([first] if self._may_compile else chain([first], waiting), many)

    def bands(self, shape: Shape, read_rows: ReadRows) -> Iterator[np.ndarray]:
        """Probabilities, in strips from top to bottom, of an image too large to hold."""
        self._count(shape)
        tiles = cut_tiles(read_rows, shape, self.card.tile, self.card.overlap)
        return blend_bands(self._predict(tiles, True), shape, self.card.tile, self.card.overlap)

    def prepare(self, images: int, pixels: int) -> None:
        """Compiles now if that much work is worth it, and keeps to that choice from then on."""
        if self._may_compile and _worth_compiling(images, pixels):
            self._compile()
        self._may_compile = False

    def _start_in_torch(self, model: Any, device: Any, fast: bool, compiled: bool) -> None:
        from crack_mm.inference.loading import card_of, load_model
        from crack_mm.inference.network import PixelNetwork
        from crack_mm.inference.torch_backend import TorchBackend, find_device

        device = find_device(device)
        if isinstance(model, Path):
            stored = load_model(model)
            segmentor, self.card = stored.segmentor, stored.card
        elif hasattr(model, "decode_head"):
            segmentor, self.card = deepcopy(model), card_of(model, ModelCard())
        else:
            raise InputError(f"The model is a {type(model).__name__}. Give a file or a segmentor.")
        network = PixelNetwork(segmentor, device, fast)
        self._backend = TorchBackend(network, fast, compiled)
        self._may_compile = fast and not compiled and device.type == "cpu" and network.exportable

    def _compile(self) -> None:
        from crack_mm.inference.export import to_onnx

        self._may_compile = False
        digest = self.digest or self._backend.network.digest()
        with suppress(InputError):  # A backbone that cannot be traced goes on in PyTorch.
            if not (graph := read_graph(digest)):
                write_graph(digest, graph := to_onnx(self._backend.network, self.card))
            self._backend = OpenVinoBackend(graph)

    def _count(self, shape: tuple[int, ...]) -> None:
        self._images += 1
        self._pixels += shape[0] * shape[1] * (len(self.card.scales) if self.tta else 1)
        if self._may_compile and _worth_compiling(self._images, self._pixels):
            self._compile()

    def _is_tiled(self, shape: tuple[int, ...]) -> bool:
        return shape[0] > self.card.tile[0] or shape[1] > self.card.tile[1]

    def _stream(self, photos: Iterable[np.ndarray], many: bool) -> Iterator[np.ndarray]:
        layout = self.card.tile, self.card.overlap
        shapes: deque[Shape] = deque()

        def tiles() -> Iterator[np.ndarray]:
            for photo in photos:
                shapes.append(shape := (photo.shape[0], photo.shape[1]))
                yield from cut_tiles(photo.__getitem__, shape, *layout)

        maps = self._predict(tiles(), many)
        for corner in maps:
            bands = list(blend_bands(chain([corner], maps), shapes.popleft(), *layout))
            yield bands[0] if len(bands) == 1 else np.concatenate(bands)

    def _predict(self, tiles: Iterable[np.ndarray], many: bool) -> Iterator[np.ndarray]:
        if not self.tta:
            return self._backend.run(tiles, many)
        from crack_mm.inference.tta import run_with_views

        return run_with_views(lambda views: self._backend.run(views, True), tiles, self.card)


def _worth_compiling(images: int, pixels: int) -> bool:
    least_images, least_pixels = WORTH_COMPILING_SERIES
    return pixels >= WORTH_COMPILING_PIXELS or (images >= least_images and pixels >= least_pixels)


def _open_onnx(path: Path, fast: bool, device: Any) -> OpenVinoBackend:
    if str(device or "cpu") != "cpu":
        raise InputError(f"{path} runs on a CPU only. For {device}, use a .safetensors export.")
    try:
        return OpenVinoBackend(path.read_bytes(), fast)
    except (KeyError, RuntimeError, ValueError) as error:
        raise InputError(f"{path} is no whole ONNX file from `crack-mm export`.") from error


def _has_cuda_driver() -> bool:
    """Asking torch would take seconds."""
    with suppress(OSError):
        return bool(ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1"))
    return Path("/dev/kfd").exists()  # ROCm, which torch also calls cuda.
