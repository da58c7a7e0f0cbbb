"""Training the U-Net on one GPU with CUDA graphs."""

from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.optim import OptimWrapper
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from torch import Tensor

from crack_mm.compat import are_library_parts
from crack_mm.cuda_graphs import Replayed
from crack_mm.models.segmentors.deep_supervised import DeepSupEncoderDecoder
from crack_mm.models.segmentors.samples import as_samples


@HOOKS.register_module()
class CudaGraphHook(Hook):
    """Replays each step's forward and backward pass. `resolve` adds it on a GPU's fast path.

    It leaves a run alone that has several processes, loss scaling or accumulated gradients. So it
    does one with another decoder, or with a user's own layers or hooks, whose Python may do
    something new at each step.
    """

    step: "_Step | None" = None

    def before_train(self, runner: Runner) -> None:
        model, wrapper = runner.model, runner.cfg.optim_wrapper
        is_plain = type(runner.optim_wrapper) is OptimWrapper
        if (
            isinstance(model, DeepSupEncoderDecoder)
            and model.has_levels
            and is_plain
            and wrapper.get("accumulative_counts", 1) == 1
            and are_library_parts([*model.modules(), *runner.hooks])
        ):
            self.step = model.train_step = _Step(model)

    def after_train(self, runner: Runner) -> None:
        if self.step:
            runner.logger.info(f"CUDA graphs that were replayed: {self.step.passes.graphs}")
            del runner.model.train_step
            self.step = None


class _Step:
    """Stands in for the model's `train_step`."""

    def __init__(self, model: DeepSupEncoderDecoder) -> None:
        self.model = model
        self.layers = list(model.modules())
        self.weights = [weights for weights in model.parameters() if weights.requires_grad]
        self.passes = Replayed(self._forward_and_backward, self.weights[0].device)
        self.loss_names: list[str] = []

    def __call__(self, data: dict, optim_wrapper: OptimWrapper) -> dict[str, Tensor]:
        batch = self.model.data_preprocessor(data, True)
        targets = torch.stack([sample.gt_sem_seg.data for sample in batch["data_samples"]])
        modes = tuple(layer.training for layer in self.layers)
        losses, *gradients = self.passes(batch["inputs"], targets, state=modes)
        for weights, gradient in zip(self.weights, gradients, strict=True):
            weights.grad = gradient
        optim_wrapper.step()
        for weights in self.weights:
            weights.grad = None
        return dict(zip(self.loss_names, losses.cpu(), strict=True))

    def _forward_and_backward(self, images: Tensor, targets: Tensor) -> list[Any]:
        total, named = self.model.parse_losses(self.model.loss(images, as_samples(targets)))
        total.backward()
        self.loss_names = list(named)
        losses = torch.stack(list(named.values())).detach()
        return [losses, *(weights.grad for weights in self.weights)]
