"""Loops, registered in `mmseg.registry.LOOPS`."""

from crack_mm.engine.loops.adversarial import AdversarialTrainLoop
from crack_mm.engine.loops.testing import CrackTestLoop

__all__ = ["AdversarialTrainLoop", "CrackTestLoop"]
