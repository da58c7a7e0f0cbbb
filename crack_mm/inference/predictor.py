"""The public way to predict."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from crack_mm.devices import choose_device
from crack_mm.errors import InputError
from crack_mm.inference.backends import Runtime
from crack_mm.inference.card import ModelCard
from crack_mm.inference.ensemble import combine
from crack_mm.inference.finding import Finding
from crack_mm.inference.pipeline import Pipeline
from crack_mm.io.encoder import find_encoder
from crack_mm.io.files import file_digest
from crack_mm.io.photos import AnyPhoto, Photo, as_photo, open_photo
from crack_mm.io.scale_table import PixelSize
from crack_mm.io.shipped import resolve_model
from crack_mm.measurement.assembly import MIN_CONFIDENCE, Assembler
from crack_mm.measurement.cracks import MIN_LENGTH, measure_cracks
from crack_mm.measurement.measuring import Measuring, Scene
from crack_mm.measurement.public import finish_cracks
from crack_mm.measurement.scale import Scale
from crack_mm.progress import map_ahead


class Predictor:
    """Finds cracks in photos of any size.

    Args:
        model: A checkpoint, a file from `crack-mm export`, or a built segmentor, which is copied.
            The default is `general`; `starter` needs no download. A list of models gives the mean
            of their maps.
        device: Such as `cpu` or `cuda:1`. The default is a GPU if there is one.
        tta: Averages over the model's views, which takes several times as long.
        backend: `torch`, `openvino`, or `auto`, which goes by the device and the model alone.
        encoder: A copy of the general model's encoder, which is otherwise fetched once.
        fast: False gives plain float32, by default in PyTorch.
        compiled: Uses `torch.compile`, which starts slowly.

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
        backend: str = "auto",
        encoder: str | None = None,
        fast: bool = True,
        compiled: bool = False,
    ) -> None:
        models = list(model) if isinstance(model, list | tuple) else [model]
        if not models:
            raise InputError("The list of models is empty. Name at least one.")
        needs_cpu = backend == "openvino" or any(str(one).endswith(".onnx") for one in models)
        device = choose_device(device or ("cpu" if needs_cpu else None))
        runtime = Runtime(device, backend, fast, compiled)
        if encoder:
            find_encoder(encoder)  # A wrong file is named, also if a cached graph would do.
        members, digests = zip(*(_start(one, runtime, encoder, tta) for one in models), strict=True)
        self.pipeline = combine(members)
        self.card = self.pipeline.card
        self.digest = " + ".join(digests) if all(digests) else None

    @property
    def threshold(self) -> float:
        return self.card.threshold

    @property
    def backend(self) -> str:
        """The runtime and the precision that are in use."""
        return self.pipeline.backend_name

    def __call__(self, image: AnyPhoto) -> np.ndarray:
        """(H, W) float32 probabilities of a file, or of an array: grey, RGB or RGBA."""
        photo = as_photo(image)
        return _without_gaps(next(self.pipeline.maps([photo.filled()])), photo)

    def map(self, images: Iterable[AnyPhoto]) -> Iterator[np.ndarray]:
        """The probabilities of each image in turn. Decoding and predicting run ahead."""
        if isinstance(images, str | os.PathLike):
            raise InputError(f"Predictor.map takes several images. Call the Predictor on {images}.")
        waiting: deque[Photo] = deque()

        def shown() -> Iterator[np.ndarray]:
            for photo in map_ahead(as_photo, images):
                waiting.append(photo)
                yield photo.filled()

        return (_without_gaps(found, waiting.popleft()) for found in self.pipeline.maps(shown()))

    def find(
        self,
        image: AnyPhoto,
        mm_per_px: float | PixelSize | None = None,
        *,
        marker_mm: float | None = None,
        width_classes: Sequence[float] = (),
        min_length: float = MIN_LENGTH,
        min_confidence: float = MIN_CONFIDENCE,
    ) -> Finding:
        """The cracks of one photo. The settings are the flags of `crack-mm predict`."""
        measuring = Measuring(Scale.given(mm_per_px), marker_mm, min_length)
        photo, georeference = open_photo(image)
        scene = Scene.of(photo, bool(marker_mm))
        assembler = Assembler(photo.shape, self.threshold)
        bands = self.pipeline.bands(photo.shape, scene.shown.filled)
        probability = np.concatenate(list(scene.assemble(bands, assembler)))
        found = assembler.finish(min_confidence)
        scale = measuring.scale(georeference, photo.shape, scene.markers)
        cracks = measure_cracks(
            found.mask, scale, photo.filled, min_length=min_length, ratings=found.ratings
        )
        cracks = finish_cracks(cracks, scale, width_classes, image)
        return Finding(cracks, found.mask[:], probability, scale, photo)


def _start(
    model: Any, runtime: Runtime, encoder: str | None, tta: bool
) -> tuple[Pipeline, str | None]:
    """The model's pipeline, and the digest of its file if it has one."""
    if model is None or isinstance(model, str | os.PathLike):
        path = resolve_model(model)
        digest = file_digest(path)
        return Pipeline(*runtime.open_file(path, digest, encoder), tta), digest
    if not hasattr(model, "decode_head"):
        raise InputError(f"The model is a {type(model).__name__}. Give a file or a segmentor.")
    card = ModelCard.of(model)
    return Pipeline(runtime.start(deepcopy(model), card), card, tta), None


def _without_gaps(probability: np.ndarray, photo: Photo) -> np.ndarray:
    gaps = photo.gaps()
    if gaps is not None:
        probability[gaps] = 0
    return probability
