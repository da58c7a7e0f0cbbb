"""Running an ONNX graph on a CPU with OpenVINO, which needs neither torch nor the framework."""

import json
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from importlib import import_module
from typing import Any

import numpy as np

from crack_mm.inference.card import CARD_KEY
from crack_mm.inference.migration import read_card
from crack_mm.inference.pipeline import Backend
from crack_mm.precision import graph_precision
from crack_mm.progress import cpu_threads
from crack_mm.synthetic.pavement import cracked_pavement

MAX_STREAMS = 4  # Each holds one tile's activations.
# It keeps a kernel for each layer and image size. The default of 5,000 comes to a gigabyte.
KEPT_KERNELS = 300


@cache
def probe_photo() -> np.ndarray:
    """Cracked pavement of a size that is no multiple of any stride, to compare two back ends on."""
    return cracked_pavement(np.random.default_rng(0), (171, 235))[0]


def probe(backend: Backend) -> np.ndarray:
    return next(backend.run([probe_photo()], many=False))


class OpenVinoBackend:
    """`fast` uses bfloat16 if the CPU has it and the model's answer survives it."""

    def __init__(self, graph: bytes, fast: bool = True) -> None:
        self.graph = graph
        self._model = _core().read_model(graph)
        stored = self._model.get_rt_info(["framework", CARD_KEY]).astype(str)
        self.card = read_card({CARD_KEY: json.loads(stored)}, {})
        self._fast = fast
        self._compiled: dict[tuple[int, str], Any] = {}

    @property
    def name(self) -> str:
        return f"OpenVINO, {dict(f32='float32', bf16='bfloat16')[self._precision]}"

    def run(self, images: Iterable[np.ndarray], many: bool) -> Iterator[np.ndarray]:
        streams = min(MAX_STREAMS, cpu_threads()) if many else 1
        return self._run(images, streams, self._precision)

    def answer_in(self, precision: str) -> np.ndarray:
        return next(self._run([probe_photo()], 1, precision))

    @cached_property
    def _precision(self) -> str:
        has_bfloat16 = "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        chosen = graph_precision(self._fast and has_bfloat16, self.answer_in)
        self._compiled = {key: kept for key, kept in self._compiled.items() if key[1] == chosen}
        return chosen

    def _run(self, images: Iterable[np.ndarray], streams: int, kind: str) -> Iterator[np.ndarray]:
        compiled = self._compile(streams, kind)
        # All are made first: making a request waits until a stream is idle.
        idle = [compiled.create_infer_request() for _ in range(2 * streams + 1)]
        running: deque = deque()
        for image in images:
            request = idle.pop()
            request.start_async(np.ascontiguousarray(image[None], np.float32), share_inputs=True)
            running.append(request)
            if not idle:
                idle.append(running.popleft())
                yield _result(idle[0])
        while running:
            yield _result(running.popleft())

    def _compile(self, streams: int, precision: str) -> Any:
        key = streams, precision
        if key not in self._compiled:
            settings = dict(
                NUM_STREAMS=str(streams),
                INFERENCE_NUM_THREADS=cpu_threads(),
                INFERENCE_PRECISION_HINT=precision,
                ENABLE_CPU_PINNING=False,  # Decoding and writing share the cores.
                CPU_RUNTIME_CACHE_CAPACITY=KEPT_KERNELS,
            )
            self._compiled[key] = _core().compile_model(self._model, "CPU", settings)
        return self._compiled[key]


def _result(request: Any) -> np.ndarray:
    request.wait()
    return request.get_output_tensor().data[0].copy()


@cache
def _core() -> Any:
    """One for good: each swaps in a signal stack, and freeing two out of order ends in a crash."""
    return _import_openvino().Core()


def _import_openvino() -> Any:
    """Importing it reports usage over the network, unless its telemetry package seems absent."""
    if "openvino_telemetry" in sys.modules:
        return import_module("openvino")
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    try:
        return import_module("openvino")
    finally:
        del sys.modules["openvino_telemetry"]
