"""The Runner, with strict checkpoint loading."""

from pathlib import Path
from typing import Any

from cachetools import LRUCache, cached
from mmengine.config import Config
from mmengine.device import get_device
from mmengine.model import BaseTTAModel, is_model_wrapper, revert_sync_batchnorm
from mmengine.runner import Runner
from mmengine.runner.checkpoint import CheckpointLoader, load_state_dict
from mmseg.registry import RUNNERS
from torch import nn

from crack_mm.compat import (
    InitialisesOnlyNewModels,
    is_worth_logging,
    is_worth_showing,
    stop_workers,
)
from crack_mm.engine.config import adopt
from crack_mm.engine.resolve import Flags, resolve
from crack_mm.engine.schedules import refitted_schedule
from crack_mm.errors import InputError
from crack_mm.inference.card import ModelCard
from crack_mm.inference.files import add_encoder, check_weights, read_model
from crack_mm.inference.migration import THRESHOLD_WEIGHT
from crack_mm.io.work_dir import cannot_resume, record_config
from crack_mm.models.losses.direction import check_losses


def bare_model(model: nn.Module) -> Any:
    """The segmentor inside any distributed and TTA wrappers."""
    inner: Any = model
    while is_model_wrapper(inner) or isinstance(inner, BaseTTAModel):
        inner = inner.module
    return inner


def sets_threshold(cfg: Config) -> bool:
    """Whether the config names one, which then wins over any that is stored or chosen."""
    return bool(cfg.model.get("decode_head", {}).get("threshold"))


class _FormattedOnce(Config):
    """The framework formats a run's config anew for each log and checkpoint, which is slow."""

    @property
    @cached(LRUCache(1), key=lambda cfg: repr(cfg.to_dict()))
    def pretty_text(self) -> str:
        return super().pretty_text


@RUNNERS.register_module()
class CrackRunner(InitialisesOnlyNewModels, Runner):
    """Loads a checkpoint whole or refuses it. `loaded_card` is that checkpoint's."""

    loaded_card = ModelCard()
    saved_config: Path | None = None

    @classmethod
    def from_cfg(cls, cfg: Config) -> "CrackRunner":
        """The way in for MMSegmentation's own scripts."""
        stage = "train" if cfg.get("train_cfg") else "test"
        flags = Flags(stage, launcher=cfg.get("launcher", "none"), checkpoint=cfg.get("load_from"))
        return cls.from_resolved(resolve(adopt(cfg), flags))

    @classmethod
    def from_resolved(cls, cfg: Config) -> "CrackRunner":
        ModelCard().with_config(cfg)  # Tiles or views that make no sense stop the run now.
        return super().from_cfg(_FormattedOnce(cfg.to_dict(), cfg.text, cfg.filename))

    @property
    def trains(self) -> bool:
        return bool(self.cfg.get("train_cfg"))

    @property
    def has_test_split(self) -> bool:
        """As far as the training data shows. It builds no test loader, which reads every file."""
        trained = self.train_dataloader.dataset
        while not hasattr(trained, "audit") and hasattr(trained, "datasets"):
            trained = trained.datasets[0]
        audit = getattr(getattr(trained, "photos", trained), "audit", None)
        return bool(self.cfg.get("test_dataloader") and audit and len(audit.catalog.splits) > 1)

    def train(self) -> nn.Module:
        check_losses(self.model)
        try:
            return super().train()
        finally:
            stop_workers(self)

    def test(self) -> dict:
        try:
            return super().test()
        finally:
            stop_workers(self)

    def build_logger(self, *arguments: Any, **options: Any) -> Any:
        logger = super().build_logger(*arguments, **options)
        logger.addFilter(is_worth_logging)
        logger.handlers[0].addFilter(is_worth_showing)  # The terminal's.
        return logger

    def wrap_model(self, model_wrapper_cfg: dict | None, model: nn.Module) -> nn.Module:
        """Testing shares no gradients, and DDP refuses a model that has no parameters."""
        if self.trains:
            return super().wrap_model(model_wrapper_cfg, model)
        return revert_sync_batchnorm(model.to(get_device()))

    def dump_config(self) -> None:
        """A test leaves the work folder's config alone: that is the record of its training."""
        if self.trains and self.rank == 0:
            folder, text = Path(self.work_dir), self.cfg.pretty_text
            self.saved_config = record_config(folder, self.cfg.filename, text)

    def resume(self, filename: str, **options: Any) -> None:
        with refitted_schedule(self) as refits:
            super().resume(filename, resume_param_scheduler=not refits, **options)

    def load_checkpoint(self, filename: str, map_location: str = "cpu", **_: Any) -> dict:
        path, model = Path(filename).expanduser(), bare_model(self.model)
        resumes = self.cfg.get("resume")
        try:
            checkpoint, self.loaded_card = read_model(path)
        except InputError as error:
            raise (cannot_resume(path) if resumes and path.is_file() else error) from error
        if self.loaded_card.lacks_encoder:
            named = self.cfg.model.get("backbone", {}).get("pretrained")
            add_encoder(checkpoint["state_dict"], model, named if isinstance(named, str) else None)
        check_weights(checkpoint["state_dict"], model, path)
        if resumes:  # The log's history holds objects, so this is the stock unpickling.
            checkpoint = CheckpointLoader.load_checkpoint(str(path), map_location)
            checkpoint["state_dict"].pop(THRESHOLD_WEIGHT, None)
            checkpoint.get("ema_state_dict", {}).pop(f"module.{THRESHOLD_WEIGHT}", None)
        # A fine-tuning moves the weights, so the threshold that came with them does not hold.
        threshold = model.decode_head.threshold
        if (resumes or not self.trains) and not sets_threshold(self.cfg):
            threshold = self.loaded_card.threshold
        self.call_hook("after_load_checkpoint", checkpoint=checkpoint)
        load_state_dict(model, checkpoint["state_dict"])  # This one sees through wrappers.
        model.decode_head.threshold = threshold
        if not self.trains:
            check_unseen(self.loaded_card, self.test_dataloader.dataset.metainfo, path)
        self.logger.info(f"Loaded {path}")
        return checkpoint


def check_unseen(card: ModelCard, tested: dict[str, Any], path: Path) -> None:
    """A hold-out is made anew by each command, so a setting or added photos can move it."""
    seen = set(card.photos) & set(tested.get("photos", ()))
    if seen and tested["split"] != "train":
        raise InputError(
            f"{path} was trained on {len(seen)} of the photos in this {tested['split']} split. "
            "Test on other photos, or with the hold-out settings that it was trained with."
        )
