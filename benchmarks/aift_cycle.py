"""A training cycle of AIFT (ten critic steps and a generator step) against a plain float32 loop.

python benchmarks/aift_cycle.py [--config CONFIG] [--batch N]
"""

import argparse
from pathlib import Path

import torch
from measuring import REPO, print_machine, seconds
from mmengine.config import Config
from mmengine.optim import OptimWrapperDict, build_optim_wrapper
from mmengine.registry import init_default_scope
from mmseg.registry import MODELS
from torch.nn.functional import mse_loss

from crack_mm.engine.config import load_config
from crack_mm.engine.launch import launched
from crack_mm.engine.resolve import Flags, resolve
from crack_mm.models import AIFT


def plain_cycle(model: AIFT, optimisers: list, batches: list[dict]) -> None:
    """WGAN with gradient penalty, as its reference loops are written."""
    critics = [model.image_critic, model.frequency_critic]
    for batch in batches:
        real = model.given(batch)
        with torch.no_grad():
            fake = model.generate(*real)
        for critic, optimiser, given, generated in zip(
            critics, optimisers, real, fake, strict=False
        ):
            share = torch.rand_like(given[:, :1, :1, :1])
            between = (share * given + (1 - share) * generated).requires_grad_()
            (slope,) = torch.autograd.grad(critic(between).sum(), between, create_graph=True)
            penalty = ((slope.flatten(1).norm(dim=1) - 1) ** 2).mean()
            optimiser.zero_grad()
            (critic(generated).mean() - critic(given).mean() + 10 * penalty).backward()
            optimiser.step()
    terms = zip(critics, real, model.generate(*real), strict=True)
    optimisers[2].zero_grad()
    sum(
        0.1 * mse_loss(made, given) - critic(made).mean() for critic, given, made in terms
    ).backward()
    optimisers[2].step()


def our_cycle(model: AIFT, wrappers: OptimWrapperDict, batches: list[dict]) -> None:
    for batch in batches[:-1]:
        model.train_step(
            batch, OptimWrapperDict(**{name: wrappers[name] for name in model.critics})
        )
    model.train_step(batches[-1], wrappers)


def time_cycle(cfg: Config, batches: list[dict], fast: bool) -> float:
    model = MODELS.build(dict(cfg.model, fast=fast)).to(cfg.device)
    if fast:
        with launched(cfg):
            cycle, optimisers = our_cycle, build_optim_wrapper(model, cfg.optim_wrapper)
    else:
        networks = (model.image_critic, model.frequency_critic, model.generator)
        cycle, optimisers = plain_cycle, [torch.optim.Adam(n.parameters(), 1e-4) for n in networks]

    def run(steps: int) -> float:
        cycle(model, optimisers, batches[:steps])
        return model.generator.output.bias.item()  # Waits for a GPU.

    run(1)
    return seconds(lambda: run(len(batches)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, default=REPO / "configs/aift/aift_cfd.py")
    parser.add_argument("--batch", type=int, help="default: the config's")
    args = parser.parse_args()
    print_machine()
    init_default_scope("mmseg")
    cfg = resolve(load_config(args.config), Flags("train"))
    shape = (args.batch or cfg.train_dataloader.batch_size, 3, *[cfg.model.patch_size] * 2)
    batches = [dict(inputs=torch.randint(256, shape, dtype=torch.uint8)) for _ in range(10)]
    plain, ours = (time_cycle(cfg, batches, fast) for fast in (False, True))
    print(f"plain float32: {plain:.2f} s; fast path: {ours:.2f} s; ratio {plain / ours:.2f}")


if __name__ == "__main__":
    main()
