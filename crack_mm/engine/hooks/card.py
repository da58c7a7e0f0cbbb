"""The model card in each checkpoint, and the choice of its threshold."""

from pathlib import Path
from typing import Any

from mmengine.hooks import Hook
from mmseg.registry import HOOKS

from crack_mm.compat import hand_to_model
from crack_mm.engine.hooks.checkpoint import save_final_checkpoint
from crack_mm.engine.runner import CrackRunner, bare_model, sets_threshold
from crack_mm.errors import InputError
from crack_mm.inference.card import CARD_KEY, ModelCard


@HOOKS.register_module()
class ModelCardHook(Hook):
    """`resolve` adds it to every run."""

    def before_save_checkpoint(self, runner: CrackRunner, checkpoint: dict[str, Any]) -> None:
        meta = checkpoint["meta"]
        data = meta.get("dataset_meta", {})
        card = ModelCard(
            name=Path(runner.cfg.filename or "").stem,
            threshold=ModelCard.of(bare_model(runner.model)).threshold,
            centrelines=data.get("centrelines", False),
            trained_on=data.get("name"),
            photos=sorted({*runner.loaded_card.photos, *data.get("photos", ())}),
            seed=meta["seed"],
            steps=meta["iter"],
            credits=runner.loaded_card.credits,
        )
        meta[CARD_KEY] = card.with_config(runner.cfg.to_dict()).to_dict()
        hand_to_model(checkpoint["state_dict"], meta[CARD_KEY])


@HOOKS.register_module()
class ThresholdHook(Hook):
    """Gives the last checkpoint the threshold with the best exact F1 on validation data."""

    def __init__(self) -> None:
        self._metrics: dict = {}
        self._validated_at = -1

    def before_train(self, runner: CrackRunner) -> None:
        if runner.val_loop and "test" in runner.val_dataloader.dataset.metainfo.get("split", ""):
            raise InputError("The threshold would be chosen on the test split. Validate on `val`.")

    def after_val_epoch(self, runner: CrackRunner, metrics: dict | None = None) -> None:
        self._metrics, self._validated_at = metrics or {}, runner.iter

    def after_train(self, runner: CrackRunner) -> None:
        if sets_threshold(runner.cfg):
            return
        if runner.val_loop and self._validated_at != runner.iter:
            runner.val_loop.run()  # The run was resumed from its very last step.
        if "best_threshold" not in self._metrics:
            runner.logger.info("No held-out crack to choose a threshold on; it stays as it is.")
            return
        bare_model(runner.model).decode_head.threshold = self._metrics["best_threshold"]
        runner.logger.info(f"Threshold chosen on held-out data: {self._metrics['best_threshold']}")
        save_final_checkpoint(runner)
