"""Crack segmentation for MMSegmentation.

Importing this package makes its parts available in `mmseg.registry`. They load on a registry's
first look-up, so commands that need no model never pay for importing torch.
"""

from mmseg import registry as _registry

_LOCATIONS = {
    "MODELS": "crack_mm.models",
    "DATASETS": "crack_mm.datasets",
    "DATA_SAMPLERS": "crack_mm.datasets",
    "TRANSFORMS": "crack_mm.datasets",
    "METRICS": "crack_mm.evaluation.metric",
    "HOOKS": "crack_mm.engine.hooks",
    "LOOPS": "crack_mm.engine.adversarial",
    "OPTIM_WRAPPER_CONSTRUCTORS": "crack_mm.engine.optimizers",
    "RUNNERS": "crack_mm.engine.runner",
}


def _register_lazily() -> None:
    for name, module in _LOCATIONS.items():
        registry = getattr(_registry, name)
        # A new list: the registries that have no location share one default list.
        registry._locations = [*registry._locations, module]
        registry._imported = False


_register_lazily()
