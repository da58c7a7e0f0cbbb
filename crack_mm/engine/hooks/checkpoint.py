"""Checkpoints that survive a kill, a diverging run and a fresh start in the same folder."""

import math
from pathlib import Path
from typing import Any

from mmengine.dist import is_main_process
from mmengine.hooks import CheckpointHook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from crack_mm.compat import SavesItself, save_checkpoint_now
from crack_mm.errors import InputError
from crack_mm.io.files import atomic_path, new_shelf, write_text
from crack_mm.io.work_dir import POINTER, last_checkpoint


@HOOKS.register_module()
class SafeCheckpointHook(SavesItself, CheckpointHook):
    """A `CheckpointHook` for local folders, under which `last_checkpoint` is always good.

    The stock hook deletes old files first, and then writes the new one and the pointer in place.
    """

    def before_train(self, runner: Runner) -> None:
        last = last_checkpoint(Path(runner.work_dir))
        resumed = runner.cfg.get("resume") and (runner.cfg.get("load_from") or last)
        continues = last and resumed and last.resolve() == Path(resumed).resolve()
        if not continues:
            runner.message_hub.pop_info("keep_ckpt_ids")
        super().before_train(runner)
        if is_main_process():
            for partial in Path(self.out_dir).glob(".partial-*"):
                partial.unlink()
            if not continues:
                self._set_aside(runner)

    def _set_aside(self, runner: Runner) -> None:
        """Moves another run's checkpoints out of the way of this one's."""
        (Path(runner.work_dir) / POINTER).unlink(missing_ok=True)
        folder = Path(self.out_dir)
        earlier = [*folder.glob(self.filename_tmpl.format("*")), *folder.glob("best_*.pth")]
        if not earlier:
            return
        shelf = new_shelf(folder)
        for path in earlier:
            path.rename(shelf / path.name)
        runner.logger.info(f"The checkpoints of an earlier run were moved to {shelf}.")

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        if not all(math.isfinite(value.item()) for key, value in outputs.items() if "loss" in key):
            raise self._diverged(runner, f"{runner.iter + 1}: the loss is")
        super().after_train_iter(runner, batch_idx, data_batch, outputs)

    def save(self, runner: Runner, step: int, meta: dict) -> None:
        # The last loss says nothing about the update that followed it.
        if not all(tensor.isfinite().all() for tensor in runner.model.state_dict().values()):
            raise self._diverged(runner, f"{meta['iter']}: the weights are")
        outdated = self._rotate(runner, step)
        self.last_ckpt = str(self._path(step))
        runner.message_hub.update_info("last_ckpt", self.last_ckpt)
        if not is_main_process():
            return
        with atomic_path(self._path(step)) as partial:
            runner.save_checkpoint(
                str(partial.parent),
                partial.name,
                save_optimizer=self.save_optimizer,
                save_param_scheduler=self.save_param_scheduler,
                meta=meta,
                by_epoch=self.by_epoch,
            )
        write_text(Path(runner.work_dir) / POINTER, self.last_ckpt)
        for old in outdated:
            self._path(old).unlink(missing_ok=True)

    def _rotate(self, runner: Runner, step: int) -> set[int]:
        """Notes `step` among the checkpoints to keep, and returns those that it pushes out."""
        if self.max_keep_ckpts <= 0 or step in self.keep_ckpt_ids:
            return set()
        before = set(self.keep_ckpt_ids)
        self.keep_ckpt_ids.append(step)
        runner.message_hub.update_info("keep_ckpt_ids", list(self.keep_ckpt_ids))
        return before - set(self.keep_ckpt_ids)

    def _path(self, step: int) -> Path:
        return Path(self.out_dir, self.filename_tmpl.format(step))

    def _diverged(self, runner: Runner, fault: str) -> InputError:
        last = last_checkpoint(Path(runner.work_dir))
        kept = f"The last good checkpoint is {last}." if last else "No checkpoint was saved yet."
        return InputError(
            f"Training stopped at step {fault} not finite. {kept} Lower the learning rate."
        )


def save_final_checkpoint(runner: Runner) -> None:
    """Writes, or writes again, the checkpoint of a training that has just ended."""
    for hook in runner.hooks:
        if isinstance(hook, CheckpointHook):
            save_checkpoint_now(hook, runner)
