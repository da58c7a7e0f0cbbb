"""Running an ONNX graph on a CPU with OpenVINO, which needs neither torch nor the framework."""

import json
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from crack_mm.inference.card import METADATA_KEY, ModelCard
from crack_mm.inference.probe import HALF_PRECISION, agree, probe_photo
from crack_mm.progress import cpu_threads

MAX_STREAMS = 4  # Each holds one tile's activations.


def _import_openvino() -> Any:
    """Importing it reports usage over the network, unless its telemetry package seems absent."""
    if "openvino_telemetry" in sys.modules:
        return import_module("openvino")
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    try:
        return import_module("openvino")
    finally:
        del sys.modules["openvino_telemetry"]


class OpenVinoBackend:
    """`fast` uses bfloat16 if the CPU has it and the model's answer survives it."""

    def __init__(self, graph: bytes, fast: bool = True) -> None:
        self._core = _import_openvino().Core()
        self._model = self._core.read_model(graph)
        stored = self._model.get_rt_info(["framework", METADATA_KEY]).astype(str)
        self.card = ModelCard.from_dict(json.loads(stored))
        self._fast = fast
        self._compiled: dict[tuple[int, str], Any] = {}

    @property
    def name(self) -> str:
        return f"OpenVINO, {dict(f32='float32', bf16='bfloat16')[self._precision]}"

    def run(self, images: Iterable[np.ndarray], many: bool) -> Iterator[np.ndarray]:
        """The (H, W) map of each (H, W, 3) image. `many` runs them side by side."""
        return self._run(images, min(MAX_STREAMS, cpu_threads()) if many else 1, self._precision)

    def _run(
        self, images: Iterable[np.ndarray], streams: int, precision: str
    ) -> Iterator[np.ndarray]:
        compiled = self._compile(streams, precision)
        running: deque = deque()
        for image in images:
            running.append(compiled.create_infer_request())
            running[-1].start_async(image[None].astype(np.float32), share_inputs=True)
            if len(running) > 2 * streams:
                yield _result(running.popleft())
        while running:
            yield _result(running.popleft())

    def _compile(self, streams: int, precision: str) -> Any:
        if (streams, precision) not in self._compiled:
            settings = dict(
                NUM_STREAMS=str(streams),
                INFERENCE_NUM_THREADS=cpu_threads(),
                INFERENCE_PRECISION_HINT=precision,
                ENABLE_CPU_PINNING=False,  # Decoding and writing share the cores.
            )
            self._compiled[streams, precision] = self._core.compile_model(
                self._model, "CPU", settings
            )
        return self._compiled[streams, precision]

    @cached_property
    def _precision(self) -> str:
        if not (
            self._fast and "BF16" in self._core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        ):
            return "f32"
        exact, half = (next(self._run([probe_photo()], 1, kind)) for kind in ("f32", "bf16"))
        chosen, other = ("bf16", "f32") if agree(exact, half, HALF_PRECISION) else ("f32", "bf16")
        del self._compiled[1, other]
        return chosen


def _result(request: Any) -> np.ndarray:
    request.wait()
    return request.get_output_tensor().data[0].copy()
