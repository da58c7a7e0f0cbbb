"""The Runner, with strict checkpoint loading."""

from pathlib import Path
from typing import Any

from mmengine.model import BaseTTAModel, is_model_wrapper
from mmengine.runner import Runner
from mmseg.registry import RUNNERS
from torch import nn

from crack_mm.engine.checkpoints import check_fit, read_checkpoint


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

    def _init_model_weights(self) -> None:
        if self._load_from is None:
            super()._init_model_weights()

    def load_checkpoint(self, filename: str, map_location: str = "cpu", **_: Any) -> dict:
        path = Path(filename).expanduser()
        checkpoint = read_checkpoint(path)
        model = bare_model(self.model)
        check_fit(checkpoint["state_dict"], model, path)
        self.checkpoint_meta = checkpoint.get("meta", {})
        if self._resume:  # The schedulers' state holds objects, so this is the stock unpickling.
            return super().load_checkpoint(str(path), map_location)
        self.call_hook("after_load_checkpoint", checkpoint=checkpoint)
        model.load_state_dict(checkpoint["state_dict"])
        self._has_loaded = True
        self.logger.info(f"Loaded {path}")
        return checkpoint
