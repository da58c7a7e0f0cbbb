"""Replaying a GPU's work. At our sizes, launching its kernels takes longer than running them."""

import warnings
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

import torch
from cachetools import LRUCache
from torch import Tensor

PLAIN_CALLS = 3  # Recording takes as long as several calls, so a size must recur first.
KEPT_SIZES = 48
MEMORY_SHARE = 0.3  # A graph holds its memory for good, beside that of the plain calls.

Function = Callable[..., Sequence[Tensor]]


@dataclass
class _Recording:
    plain_calls: int = 0
    graph: torch.cuda.CUDAGraph | None = None
    inputs: list[Tensor] = field(default_factory=list)
    outputs: Sequence[Tensor] = ()


class Replayed:
    """A function of tensors on one GPU, which becomes a CUDA graph for each size that recurs.

    The kernels are the same, and so is the answer. It holds only until the next call. Python's own
    part of the function is not repeated, so whatever else steers it must be in `state`.
    """

    def __init__(self, function: Function, device: torch.device) -> None:
        self.function = function
        self._can_record = True
        self._recordings: LRUCache[Hashable, _Recording] = LRUCache(KEPT_SIZES)
        self._stream = torch.cuda.Stream(device)  # Graphs share memory only on one stream.

    @property
    def graphs(self) -> int:
        return sum(kept.graph is not None for kept in self._recordings.values())

    def __call__(self, *inputs: Tensor, state: Hashable = None) -> Sequence[Tensor]:
        key = state, *((given.shape, given.stride(), given.dtype) for given in inputs)
        recording = self._recordings.setdefault(key, _Recording())
        with torch.cuda.device(inputs[0].device):
            if recording.graph is None:
                recording.plain_calls += 1
                if not self._can_record or recording.plain_calls < PLAIN_CALLS or not _has_room():
                    return self.function(*inputs)
                if recording.plain_calls == PLAIN_CALLS:
                    return self._rehearse(inputs)
                self._record(recording, inputs)
            for kept, given in zip(recording.inputs, inputs, strict=True):
                kept.copy_(given)
            recording.graph.replay()  # type: ignore[union-attr]
        return recording.outputs

    def _rehearse(self, inputs: Sequence[Tensor]) -> Sequence[Tensor]:
        """A plain call that finds out whether the function waits for the GPU, as no graph may."""
        before = torch.cuda.get_sync_debug_mode()
        with warnings.catch_warnings(record=True) as raised:
            warnings.simplefilter("always")
            torch.cuda.set_sync_debug_mode("warn")
            try:
                outputs = self.function(*inputs)
            finally:
                torch.cuda.set_sync_debug_mode(before)
        self._can_record = not any("called a synchronizing" in str(one.message) for one in raised)
        return outputs

    def _record(self, recording: _Recording, inputs: Sequence[Tensor]) -> None:
        graph = torch.cuda.CUDAGraph()
        # The graphs share one pool of memory, which ends with the last of them.
        pool = next((kept.graph.pool() for kept in self._recordings.values() if kept.graph), None)
        recording.inputs = [given.clone() for given in inputs]
        with torch.cuda.graph(graph, pool, self._stream, "thread_local"):
            recording.outputs = self.function(*recording.inputs)
        recording.graph = graph


def _has_room() -> bool:
    total = torch.cuda.get_device_properties(torch.cuda.current_device()).total_memory
    return torch.cuda.max_memory_allocated() < MEMORY_SHARE * total
