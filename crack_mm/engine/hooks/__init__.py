"""Hooks, registered in `mmseg.registry.HOOKS`."""

from crack_mm.engine.hooks import card, checkpoint, compiling, norms
from crack_mm.evaluation import outputs

__all__ = ["card", "checkpoint", "compiling", "norms", "outputs"]
