"""The Runner, with strict checkpoint loading."""

from pathlib import Path
from typing import Any

from mmengine.device import get_device
from mmengine.model import BaseTTAModel, is_model_wrapper, revert_sync_batchnorm
from mmengine.runner import Runner
from mmengine.runner.checkpoint import load_state_dict
from mmseg.registry import RUNNERS
from torch import nn

from crack_mm.engine.checkpoints import check_fit, check_held_out, read_checkpoint


def bare_model(model: nn.Module) -> Any:
    """The segmentor inside any distributed and TTA wrappers."""
    inner: Any = model
    while is_model_wrapper(inner) or isinstance(inner, BaseTTAModel):
        inner = inner.module
    return inner


@RUNNERS.register_module()
class CrackRunner(Runner):
    """Loads a checkpoint whole or refuses it, and then needs no pretrained weights.

    Attributes:
        checkpoint_meta: The `meta` of the checkpoint that was loaded.
    """

    checkpoint_meta: dict[str, Any]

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
        if self._train_loop is None:
            check_held_out(self.test_dataloader.dataset.metainfo, self.checkpoint_meta, path)
        if self._resume:  # The schedulers' state holds objects, so this is the stock unpickling.
            return super().load_checkpoint(str(path), map_location)
        self.call_hook("after_load_checkpoint", checkpoint=checkpoint)
        load_state_dict(model, checkpoint["state_dict"])  # This one sees through wrappers.
        self._has_loaded = True
        self.logger.info(f"Loaded {path}")
        return checkpoint
