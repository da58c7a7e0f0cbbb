"""Training with `torch.compile`."""

from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from crack_mm.engine.runner import bare_model
from crack_mm.models.losses.bce_dice import BCEDiceLoss


@HOOKS.register_module()
class CompileHook(Hook):
    """Compiles a U-Net's encoder, decoder and losses in place, so checkpoints keep their keys.

    The framework's own `compile` wraps `train_step`, whose data samples break the graph. Exchanges
    between ranks stay outside: a CUDA graph that has captured one hangs at exit.

    Args:
        options: For `torch.compile`.
    """

    def __init__(self, **options: Any) -> None:
        self.options = options

    def before_train(self, runner: Runner) -> None:
        model = bare_model(runner.model)
        self._compile(model.backbone, "forward")
        self._compile(model.decode_head, "decode")
        for module in model.modules():
            if isinstance(module, BCEDiceLoss):
                self._compile(module, "sums")
            elif isinstance(module, torch.nn.SyncBatchNorm):
                module.forward = torch.compiler.disable(module.forward)  # type: ignore[method-assign]

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        torch.compiler.cudagraph_mark_step_begin()

    def _compile(self, module: torch.nn.Module, method: str) -> None:
        """Validation stays plain: it would compile again for every image size."""
        plain = getattr(module, method)
        compiled = torch.compile(plain, **self.options)
        setattr(module, method, lambda *args: (compiled if module.training else plain)(*args))
