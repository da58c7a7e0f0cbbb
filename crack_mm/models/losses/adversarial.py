"""Adversarial losses. Each has a side for the critic and a side for the generator."""

from collections.abc import Callable

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn
from torch.nn import functional as F

Judge = Callable[[Tensor], Tensor]  # From (N, C, H, W) samples to (N,) scores.


@MODELS.register_module()
class WassersteinLoss(nn.Module):
    """WGAN, with a penalty that holds the critic's gradient near norm 1."""

    def __init__(self, penalty: float = 10.0) -> None:
        super().__init__()
        self.penalty = penalty

    def for_critic(self, critic: Judge, real: Tensor, fake: Tensor) -> Tensor:
        real_scores, fake_scores = critic(torch.cat([real, fake])).chunk(2)
        between = torch.lerp(real, fake, torch.rand_like(real[:, :1, :1, :1])).requires_grad_()
        (slope,) = torch.autograd.grad(critic(between).sum(), between, create_graph=True)
        excess = slope.flatten(1).norm(dim=1) - 1
        return fake_scores.mean() - real_scores.mean() + self.penalty * excess.square().mean()

    def for_generator(self, critic: Judge, fake: Tensor) -> Tensor:
        return -critic(fake).mean()


@MODELS.register_module()
class LogLikelihoodLoss(nn.Module):
    """The original GAN's loss, with the generator's side in its non-saturating form."""

    def for_critic(self, critic: Judge, real: Tensor, fake: Tensor) -> Tensor:
        real_scores, fake_scores = critic(torch.cat([real, fake])).chunk(2)
        return F.softplus(-real_scores).mean() + F.softplus(fake_scores).mean()

    def for_generator(self, critic: Judge, fake: Tensor) -> Tensor:
        return F.softplus(-critic(fake)).mean()
