"""The Runner, with strict checkpoint loading."""

from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.device import get_device
from mmengine.model import BaseTTAModel, is_model_wrapper, revert_sync_batchnorm
from mmengine.runner import Runner
from mmengine.runner.checkpoint import load_state_dict
from mmseg.registry import RUNNERS
from torch import nn

from crack_mm.engine.checkpoints import check_held_out
from crack_mm.engine.shorthands import apply_shorthands
from crack_mm.engine.stack import is_worth_logging
from crack_mm.inference.card import ModelCard
from crack_mm.inference.loading import check_fit, read_card, read_model_config
from crack_mm.io.starter import resolve_model
from crack_mm.io.weights import read_checkpoint

_ADOPTED = "network_from_model_file"


def bare_model(model: nn.Module) -> Any:
    """The segmentor inside any distributed and TTA wrappers."""
    inner: Any = model
    while is_model_wrapper(inner) or isinstance(inner, BaseTTAModel):
        inner = inner.module
    return inner


def _adopt_network(cfg: Config) -> None:
    """A model file brings its own U-Net, and so does a checkpoint that was fine-tuned from one."""
    if cfg.get("train_dataloader") and not cfg.get("load_network", True):
        return
    content = read_checkpoint(Path(cfg.load_from))
    model = cfg.model.get("module", cfg.model)
    if not (content.get("notes") or f"{_ADOPTED} = True" in content.get("meta", {}).get("cfg", "")):
        return
    stored = read_model_config(content)
    if stored["type"] == model["type"] == "DeepSupEncoderDecoder":
        chosen = {
            k: v for k, v in model["decode_head"].items() if k in ("threshold", "loss_decode")
        }
        for part in ("data_preprocessor", "backbone", "auxiliary_head", "test_cfg"):
            model[part] = stored.get(part)
        model["decode_head"] = stored["decode_head"] | dict(threshold=None) | chosen
        cfg[_ADOPTED] = True


@RUNNERS.register_module()
class CrackRunner(Runner):
    """Loads a checkpoint whole or refuses it, and then needs no pretrained weights.

    Attributes:
        checkpoint_meta, checkpoint_card: Of the checkpoint or model file that was loaded.
    """

    checkpoint_meta: dict[str, Any]
    checkpoint_card: ModelCard

    @classmethod
    def from_cfg(cls, cfg: Config) -> "CrackRunner":
        """Completes the config here, where MMSegmentation's own scripts also come."""
        apply_shorthands(cfg, {})
        if cfg.get("load_from"):
            cfg.load_from = str(resolve_model(cfg.load_from))
            _adopt_network(cfg)
        return super().from_cfg(cfg)

    def build_logger(self, *arguments: Any, **options: Any) -> Any:
        logger = super().build_logger(*arguments, **options)
        logger.addFilter(is_worth_logging)
        return logger

    def wrap_model(self, model_wrapper_cfg: dict | None, model: nn.Module) -> nn.Module:
        """Testing shares no gradients, and DDP refuses a model that has no parameters."""
        if self._train_loop is None:
            return revert_sync_batchnorm(model.to(get_device()))
        return super().wrap_model(model_wrapper_cfg, model)

    def dump_config(self) -> None:
        """A test leaves the work folder's config alone: that is the record of its training."""
        if self._train_loop is not None:
            super().dump_config()

    def _init_model_weights(self) -> None:
        if self._load_from is None:
            super()._init_model_weights()

    def load_checkpoint(self, filename: str, map_location: str = "cpu", **_: Any) -> dict:
        path = Path(filename).expanduser()
        checkpoint = read_checkpoint(path)
        model = bare_model(self.model)
        check_fit(checkpoint["state_dict"], model, path)
        self.checkpoint_meta = checkpoint.get("meta", {})
        self.checkpoint_card = read_card(checkpoint)
        if self._train_loop is None:
            check_held_out(self.test_dataloader.dataset.metainfo, self.checkpoint_meta, path)
        if self._resume:  # The schedulers' state holds objects, so this is the stock unpickling.
            return super().load_checkpoint(str(path), map_location)
        self.call_hook("after_load_checkpoint", checkpoint=checkpoint)
        load_state_dict(model, checkpoint["state_dict"])  # This one sees through wrappers.
        self._has_loaded = True
        self.logger.info(f"Loaded {path}")
        return checkpoint
