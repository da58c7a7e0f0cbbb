"""An optimiser for each network of a GAN, which mmengine has no constructor for."""

from typing import Any

from mmengine.model import is_model_wrapper
from mmengine.optim import OptimWrapperDict, build_optim_wrapper
from mmseg.registry import OPTIM_WRAPPER_CONSTRUCTORS
from torch import nn


@OPTIM_WRAPPER_CONSTRUCTORS.register_module()
class MultiOptimWrapperConstructor:
    """Builds one wrapper for each child of the model that has parameters.

    A key that is a child's name, such as `generator`, overrides the shared settings for it.
    """

    def __init__(self, optim_wrapper_cfg: dict, paramwise_cfg: dict | None = None) -> None:
        self.settings: dict[str, Any] = dict(optim_wrapper_cfg, paramwise_cfg=paramwise_cfg)

    def __call__(self, model: nn.Module) -> OptimWrapperDict:
        inner: Any = model.module if is_model_wrapper(model) else model
        children = dict(inner.named_children())
        shared = {key: value for key, value in self.settings.items() if key not in children}
        wrappers: dict[str, Any] = {
            name: build_optim_wrapper(child, shared | self.settings.get(name, {}))
            for name, child in children.items()
            if any(parameter.requires_grad for parameter in child.parameters())
        }
        return OptimWrapperDict(**wrappers)
