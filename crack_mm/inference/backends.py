"""Choosing the back end, once, from the device and the model. The cache only saves time."""

import hashlib
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crack_mm.errors import InputError
from crack_mm.inference.card import ModelCard
from crack_mm.inference.openvino_backend import OpenVinoBackend
from crack_mm.inference.pipeline import Backend
from crack_mm.io import cache
from crack_mm.io.seals import check_seal

NO_GRAPH = b"none"  # Cached for a model that cannot be traced.
# A user's own layers may be edited at any time, so their graphs are not kept.
_LIBRARIES = {"crack_mm", "mmcv", "mmengine", "mmpretrain", "mmseg", "timm", "torch", "torchvision"}


@dataclass(frozen=True)
class Runtime:
    """How to run a model: `auto` is OpenVINO on a CPU's fast path, if the model has a graph."""

    device: str
    backend: str = "auto"
    fast: bool = True
    compiled: bool = False

    def __post_init__(self) -> None:
        if self.backend not in ("auto", "torch", "openvino"):
            raise InputError(f"The back end is {self.backend!r}. Name auto, torch or openvino.")
        if self.backend == "openvino" and (self.device != "cpu" or self.compiled):
            raise InputError("OpenVINO runs on the device cpu only, and without torch.compile.")

    @property
    def wants_graph(self) -> bool:
        suits = self.device == "cpu" and self.fast and not self.compiled
        return self.backend == "openvino" or (self.backend == "auto" and suits)

    def open_file(self, path: Path, digest: str, encoder: str | None) -> tuple[Backend, ModelCard]:
        """With an ONNX file or a cached graph, this imports no torch."""
        if path.suffix == ".onnx":
            backend = self._open_onnx(path)
            return backend, backend.card
        graph = cache.read_graph(digest) if self.wants_graph else None
        if graph and graph != NO_GRAPH:
            backend = OpenVinoBackend(graph, self.fast)
            return backend, backend.card
        from crack_mm.inference.files import load_model

        segmentor, card = load_model(path, encoder)
        return self.start(segmentor, card, digest), card

    def start(self, segmentor: Any, card: ModelCard, digest: str | None = None) -> Backend:
        """Takes `segmentor` over, and rewrites it."""
        from crack_mm.inference.folding import prepare, set_fast
        from crack_mm.inference.network import TorchBackend

        prepare(segmentor, self.device, self.fast)
        may_have_graph = getattr(segmentor, "has_graph", True) or self.backend == "openvino"
        if self.wants_graph and may_have_graph:
            if backend := self._start_graph(segmentor, card, digest):
                return backend
            set_fast(segmentor, self.fast)
        return TorchBackend(segmentor, self.fast, self.compiled)

    def _start_graph(self, segmentor: Any, card: ModelCard, digest: str | None) -> Backend | None:
        from crack_mm.inference.export import to_graph

        packages = {type(layer).__module__.partition(".")[0] for layer in segmentor.modules()}
        keeps = bool(card.model) and packages <= _LIBRARIES and self.fast
        key = (digest or _digest(segmentor, card)) if keeps else None
        graph = cache.read_graph(key) if key else None
        if graph == NO_GRAPH and self.backend == "auto":
            return None
        if graph and graph != NO_GRAPH:
            return OpenVinoBackend(graph, self.fast)
        try:
            backend = to_graph(segmentor, card, fast=self.fast)
        except InputError as error:
            if self.backend == "openvino":
                raise
            print(f"crack-mm: {error} It runs in PyTorch, more slowly.", file=sys.stderr)
            backend = None
        if key:
            cache.write_graph(key, backend.graph if backend else NO_GRAPH)
        return backend

    def _open_onnx(self, path: Path) -> OpenVinoBackend:
        if self.device != "cpu" or self.backend == "torch" or self.compiled:
            raise InputError(f"{path} runs in OpenVINO on a CPU only. Use a .safetensors export.")
        try:
            return OpenVinoBackend(check_seal(path.read_bytes()), self.fast)
        except (RuntimeError, ValueError) as error:
            raise InputError(f"{path} is no whole ONNX file from `crack-mm export`.") from error


def _digest(segmentor: Any, card: ModelCard) -> str:
    digest = hashlib.sha256(repr(card.model).encode())
    for weights in segmentor.state_dict().values():
        digest.update(weights.contiguous().numpy())
    return digest.hexdigest()
