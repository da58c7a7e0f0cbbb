"""Choosing the model's threshold on held-out data."""

from mmengine.hooks import EMAHook, Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from crack_mm.engine.hooks.checkpoint import save_final_checkpoint
from crack_mm.engine.runner import bare_model
from crack_mm.errors import InputError


@HOOKS.register_module()
class ThresholdHook(Hook):
    """Stores, in the last checkpoint, the threshold with the best exact F1 on validation data."""

    def __init__(self) -> None:
        self._metrics: dict = {}
        self._validated_at = -1

    def before_train(self, runner: Runner) -> None:
        if runner.val_loop and runner.val_dataloader.dataset.metainfo.get("split") == "test":
            raise InputError(
                "The threshold would be chosen on the test split. Validate on split='val'."
            )

        if runner.iter == 0:  # The threshold that came with fine-tuned weights no longer holds.
            _store(runner, 0.5)

    def after_val_epoch(self, runner: Runner, metrics: dict | None = None) -> None:
        self._metrics, self._validated_at = metrics or {}, runner.iter

    def after_train(self, runner: Runner) -> None:
        if runner.val_loop and self._validated_at != runner.iter:
            runner.val_loop.run()  # The run was resumed from its very last step.
        if "best_threshold" not in self._metrics:
            runner.logger.info("No held-out crack to choose a threshold on; it stays at 0.5.")
            return
        _store(runner, self._metrics["best_threshold"])
        runner.logger.info(f"Threshold chosen on held-out data: {self._metrics['best_threshold']}")
        save_final_checkpoint(runner)


def _store(runner: Runner, threshold: float) -> None:
    head = bare_model(runner.model).decode_head
    if not hasattr(head, "stored_threshold"):
        raise InputError(f"{type(head).__name__} cannot store a threshold. Set custom_hooks=[].")
    averaged = [hook.ema_model.module for hook in runner.hooks if isinstance(hook, EMAHook)]
    for each in [head, *(model.decode_head for model in averaged)]:
        each.stored_threshold.fill_(threshold)
