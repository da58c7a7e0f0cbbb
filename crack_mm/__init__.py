"""Crack segmentation for MMSegmentation.

Importing this package makes its parts available in `mmseg.registry`. They load on a registry's
first look-up, so commands that need no model never pay for importing torch.
"""

import warnings
from typing import Any

from mmseg import registry as _registry

# mmcv's compiled operators are optional, and no model here uses them.
warnings.filterwarnings("ignore", message="Fail to import ``MultiScaleDeformableAttention")
# The hook that says so is in our configs only to serve --show-dir of MMSegmentation's test.py.
warnings.filterwarnings("ignore", message="The draw is False")
warnings.filterwarnings("ignore", message="``build_loss`` would be")  # Called by mmseg 1.2 itself.

_LOCATIONS = {
    "MODELS": "crack_mm.models",
    "DATASETS": "crack_mm.datasets",
    "DATA_SAMPLERS": "crack_mm.datasets",
    "TRANSFORMS": "crack_mm.datasets",
    "METRICS": "crack_mm.evaluation.metric",
    "HOOKS": "crack_mm.engine.hooks",
    "LOOPS": "crack_mm.engine.loops",
    "OPTIM_WRAPPER_CONSTRUCTORS": "crack_mm.engine.optimizers",
    "RUNNERS": "crack_mm.engine.runner",
}


def _register_lazily() -> None:
    for name, module in _LOCATIONS.items():
        registry = getattr(_registry, name)
        # A new list: the registries that have no location share one default list.
        registry._locations = [*registry._locations, module]
        registry._imported = False


def __getattr__(name: str) -> Any:
    if name == "Predictor":
        from crack_mm.inference.predictor import Predictor

        return Predictor
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


_register_lazily()
