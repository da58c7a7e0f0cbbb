"""Hooks, registered in `mmseg.registry.HOOKS`."""

from crack_mm.engine.hooks.checkpoint import SafeCheckpointHook
from crack_mm.engine.hooks.norms import FreezeNormsHook
from crack_mm.engine.hooks.outputs import SaveResultsHook
from crack_mm.engine.hooks.speed import CompileHook, PredictorHook
from crack_mm.engine.hooks.threshold import ThresholdHook

__all__ = [
    "CompileHook",
    "FreezeNormsHook",
    "PredictorHook",
    "SafeCheckpointHook",
    "SaveResultsHook",
    "ThresholdHook",
]
