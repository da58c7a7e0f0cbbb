"""Hooks that change how fast a run is, and not what it computes."""

from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from crack_mm.engine.runner import bare_model
from crack_mm.inference.predictor import Predictor
from crack_mm.models.losses.bce_dice import BCEDiceLoss


@HOOKS.register_module()
class PredictorHook(Hook):
    """Has a U-Net test through the network behind `Predictor`."""

    priority = "LOWEST"  # After a hook that swaps in averaged weights.

    def __init__(self, compiled: bool = False) -> None:
        self.compiled = compiled

    def before_test_epoch(self, runner: Runner) -> None:
        model = bare_model(runner.model)
        model.predictor = Predictor(model, model.data_preprocessor.device, compiled=self.compiled)
        dataset = runner.test_dataloader.dataset
        shapes = [dataset.get_data_info(i).get("ori_shape") for i in range(len(dataset))]
        if all(shapes):
            model.predictor.prepare(len(shapes), sum(rows * columns for rows, columns in shapes))
        runner.logger.info(f"Predicting with {model.predictor.backend}.")

    def after_test_epoch(self, runner: Runner, metrics: Any = None) -> None:
        bare_model(runner.model).predictor = None


@HOOKS.register_module()
class CompileHook(Hook):
    """Compiles a U-Net's encoder, decoder and losses in place, so checkpoints keep their keys.

    The framework's own `compile` wraps `train_step`, whose data samples break the graph.

    Args:
        options: For `torch.compile`.
    """

    def __init__(self, **options: Any) -> None:
        self.options = options

    def before_train(self, runner: Runner) -> None:
        model = bare_model(runner.model)
        losses = [module for module in model.modules() if isinstance(module, BCEDiceLoss)]
        parts = [(model.backbone, "forward"), (model.decode_head, "decode")]
        for module, method in [*parts, *((loss, "forward") for loss in losses)]:
            setattr(module, method, self._in_training(module, getattr(module, method)))

    def _in_training(self, module: torch.nn.Module, plain: Any) -> Any:
        """Validation stays plain: it would compile again for every image size."""
        compiled = torch.compile(plain, **self.options)
        return lambda *args, **kwargs: (compiled if module.training else plain)(*args, **kwargs)
