"""The training loop of a GAN that detects by divergence."""

from collections.abc import Sequence
from typing import Any

import torch
from mmengine.dist import all_reduce_params
from mmengine.optim import OptimWrapperDict
from mmengine.runner import EpochBasedTrainLoop, Runner
from torch import nn
from torchvision.utils import make_grid

from crack_mm.engine.hooks.checkpoint import save_final_checkpoint
from crack_mm.engine.runner import bare_model
from crack_mm.errors import InputError

SHOWN = 8


class AdversarialTrainLoop(EpochBasedTrainLoop):
    """Updates the critics on every batch, and the generator on every `critic_steps`-th.

    The schedule follows the step count, so it holds across epochs and resumes. Each epoch ends
    with a calibration, so every checkpoint is ready for use. With `max_epochs=0` it only
    calibrates and saves.
    """

    def __init__(
        self,
        runner: Runner,
        dataloader: Any,
        max_epochs: int,
        critic_steps: int = 10,
        calibration_photos: int = 64,
        val_begin: int = 1,
        val_interval: int = 1,
    ) -> None:
        if critic_steps < 1 or calibration_photos < 1:
            raise InputError("train_cfg.critic_steps and calibration_photos must be 1 or more.")
        super().__init__(runner, dataloader, max_epochs, val_begin, val_interval)
        self.critic_steps = critic_steps
        self.calibration_photos = calibration_photos

    def run(self) -> nn.Module:
        super().run()
        if not self.max_epochs:
            self._calibrate()
            save_final_checkpoint(self.runner)
        return self.runner.model

    def run_epoch(self) -> None:
        self.runner.call_hook("before_train_epoch")
        self.runner.model.train()
        for index, batch in enumerate(self.dataloader):
            self.run_iter(index, batch)
        self._calibrate()
        self._log_samples(batch)
        self.runner.call_hook("after_train_epoch")
        self._epoch += 1

    def run_iter(self, idx: int, data_batch: Sequence[dict]) -> None:
        self.runner.call_hook("before_train_iter", batch_idx=idx, data_batch=data_batch)
        due = dict(self.runner.optim_wrapper.items())
        if (self.iter + 1) % self.critic_steps:
            del due["generator"]
        outputs = self.runner.model.train_step(data_batch, optim_wrapper=OptimWrapperDict(**due))
        self.runner.call_hook(
            "after_train_iter", batch_idx=idx, data_batch=data_batch, outputs=outputs
        )
        self._iter += 1

    def _calibrate(self) -> None:
        model = bare_model(self.runner.model)
        model.eval()
        # Each rank has its own batch statistics, and all must score with the ones that are saved.
        all_reduce_params([b for b in model.buffers() if b.is_floating_point()], op="mean")
        model.calibrate(self.dataloader.dataset.sound_views(self.calibration_photos))

    @torch.no_grad()
    def _log_samples(self, batch: dict) -> None:
        """Four rows: given patches, generated ones, given spectra and generated ones."""
        model = bare_model(self.runner.model)
        given = [samples[:SHOWN] for samples in model.given(batch)]
        rows = [row for pair in zip(given, model.generate(*given), strict=True) for row in pair]
        grid = make_grid(
            torch.cat(rows).nan_to_num(), len(given[0]), normalize=True, value_range=(-1, 1)
        )
        picture = (grid * 255).byte().permute(1, 2, 0).cpu().numpy()
        self.runner.visualizer.add_image("samples", picture, step=self.epoch + 1)
