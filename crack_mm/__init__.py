"""Crack segmentation for MMSegmentation.

Importing this package makes its parts available in `mmseg.registry`. They load on a registry's
first look-up, so commands that need no model never pay for importing torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from crack_mm import compat

if TYPE_CHECKING:
    from crack_mm.inference.finding import Finding
    from crack_mm.inference.predictor import Predictor
    from crack_mm.measurement.crack import Crack
    from crack_mm.measurement.public import measure

__all__ = ["Crack", "Finding", "Predictor", "measure"]
_HOMES = dict(
    Crack="measurement.crack",
    Finding="inference.finding",
    Predictor="inference.predictor",
    measure="measurement.public",
)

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
    if name in _HOMES:
        return getattr(import_module(f"crack_mm.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
