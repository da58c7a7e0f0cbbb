"""Muon (Jordan et al., 2024) for convolutions. Torch's own takes only matrices, and no biases."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from mmseg.registry import OPTIMIZERS
from torch import Tensor

from crack_mm.precision import has_native_bfloat16

NEWTON_SCHULZ = 3.4445, -4.775, 2.0315
ADAM_RMS = 0.2  # The usual size of an AdamW step, which Muon's is scaled to: one rate serves both.
ADAM_BETAS = 0.9, 0.999
FEWEST_CHANNELS = 5  # The first and the last layer are narrower, and do better with AdamW.


@OPTIMIZERS.register_module()
class ConvMuon(torch.optim.Optimizer):
    """Steps a kernel equally far in every direction of its momentum. The rest gets AdamW's step.

    On a schedule of minutes it gets much further than AdamW alone.
    """

    def __init__(
        self, params: Iterable, lr: float = 4e-3, weight_decay: float = 0.05, momentum: float = 0.95
    ) -> None:
        super().__init__(params, dict(lr=lr, weight_decay=weight_decay, momentum=momentum))

    @torch.no_grad()
    def step(self, closure: Callable[[], float] | None = None) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        for group in self.param_groups:
            for weights in group["params"]:
                if weights.grad is None:
                    continue
                if weights.ndim > 1 and min(weights.shape[:2]) >= FEWEST_CHANNELS:
                    change = _muon_step(weights.grad, self.state[weights], group["momentum"])
                else:
                    change = _adam_step(weights.grad, self.state[weights])
                weights.mul_(1 - group["lr"] * group["weight_decay"])
                weights.sub_(change, alpha=group["lr"])
        return loss


def orthogonalised(matrix: Tensor) -> Tensor:
    """`matrix` with its singular values brought near 1, by five Newton-Schulz steps."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    result = matrix / (matrix.norm() + 1e-12)
    if has_native_bfloat16(matrix.device):
        result = result.bfloat16()
    for _ in range(5):
        gram = result @ result.T
        result = linear * result + (cubic * gram + quintic * gram @ gram) @ result
    return result.to(matrix.dtype)


def _muon_step(gradient: Tensor, state: dict, momentum: float) -> Tensor:
    if not state:
        state["mean"] = torch.zeros_like(gradient)
    state["mean"].lerp_(gradient, 1 - momentum)
    ahead = gradient.lerp(state["mean"], momentum).flatten(1)  # Nesterov's look-ahead.
    return ADAM_RMS * max(ahead.shape) ** 0.5 * orthogonalised(ahead).reshape(gradient.shape)


def _adam_step(gradient: Tensor, state: dict) -> Tensor:
    if not state:
        state.update(step=0, mean=torch.zeros_like(gradient), square=torch.zeros_like(gradient))
    state["step"] += 1
    first, second = ADAM_BETAS
    mean = state["mean"].lerp_(gradient, 1 - first) / (1 - first ** state["step"])
    square = state["square"].lerp_(gradient**2, 1 - second) / (1 - second ** state["step"])
    return mean / (square.sqrt() + 1e-8)
