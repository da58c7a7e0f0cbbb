"""Crack segmentation for MMSegmentation.

Importing this package makes its parts available in `mmseg.registry`. They load on a registry's
first look-up, so commands that need no model never pay for importing torch.
"""

from typing import Any

from crack_mm import compat

compat.silence_warnings()
compat.register_lazily(
    MODELS="crack_mm.models",
    DATASETS="crack_mm.datasets",
    DATA_SAMPLERS="crack_mm.datasets",
    TRANSFORMS="crack_mm.datasets",
    METRICS="crack_mm.evaluation.metric",
    HOOKS="crack_mm.engine.hooks",
    LOOPS="crack_mm.engine.loops",
    OPTIM_WRAPPER_CONSTRUCTORS="crack_mm.models.aift.optimizers",
    PARAM_SCHEDULERS="crack_mm.engine.schedules",
    RUNNERS="crack_mm.engine.runner",
)


def __getattr__(name: str) -> Any:
    if name == "Predictor":
        from crack_mm.inference.predictor import Predictor

        return Predictor
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
