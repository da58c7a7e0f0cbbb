"""Opening checkpoints and model files. Their config is data, and never a program."""

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from mmengine.config import ConfigDict
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import DefaultScope
from mmseg.registry import MODELS
from torch import Tensor, nn

from crack_mm.errors import InputError, blaming_config, listing
from crack_mm.inference.card import ModelCard
from crack_mm.inference.migration import read_card
from crack_mm.io.encoder import find_encoder
from crack_mm.io.weights import read_checkpoint

# These make a constructor open other files, or serve training alone.
_LEFT_OUT = {"init_cfg", "checkpoint_path", "sampler", "train_cfg", "batch_augments"}
# Prediction needs no loss, but a constructor wants one. These stand in for whichever was trained.
_LOSSES = dict(loss_decode="BCEDiceLoss", adversarial_loss="WassersteinLoss")
_SCOPES = ("mmseg", "mmengine", "mmpretrain")


def read_model(path: Path) -> tuple[dict[str, Any], ModelCard]:
    """The file's content, as in a checkpoint of today's format, and its card."""
    content = read_checkpoint(path)
    return content, read_card(content.get("meta", {}), content["state_dict"])


def has_published_encoder(segmentor: Any) -> bool:
    return hasattr(getattr(segmentor, "backbone", None), "load_published")


def add_encoder(weights: dict[str, Tensor], segmentor: Any, encoder: Any) -> None:
    """Completes `weights` that lack their encoder, from the file `encoder` or else the hub."""
    if has_published_encoder(segmentor):
        segmentor.backbone.load_published(find_encoder(encoder))
        weights.update(segmentor.backbone.state_dict(prefix="backbone."))


def load_model(path: Path, encoder: str | None = None) -> tuple[Any, ModelCard]:
    """The segmentor that a file's card describes, with its weights."""
    content, card = read_model(path)
    try:
        if not card.model:
            raise InputError("It holds no config that is plain data. Name a file of a training.")
        config = ConfigDict(_harmless(card.model))
        with DefaultScope.overwrite_default_scope("mmseg"), blaming_config(config):
            segmentor = revert_sync_batchnorm(MODELS.build(config))
    except (InputError, ImportError) as error:
        raise InputError(f"The model in {path} cannot be built. {error}") from error
    if card.lacks_encoder:
        add_encoder(content["state_dict"], segmentor, encoder)
    check_weights(content["state_dict"], segmentor, path)
    segmentor.load_state_dict(_without_losses(content["state_dict"]))
    return segmentor, replace(card, lacks_encoder=False)


def check_weights(weights: Mapping[str, Tensor], model: nn.Module, path: Path) -> None:
    """Refuses damaged weights, and another network's, which the framework would only warn of."""
    weights, wanted = _without_losses(weights), _without_losses(model.state_dict())
    faults = [f"{key} is missing" for key in wanted if key not in weights]
    faults += [f"{key} is not in the model" for key in weights if key not in wanted]
    faults += [
        f"{key} is {list(weights[key].shape)}, not {list(tensor.shape)}"
        for key, tensor in wanted.items()
        if key in weights and weights[key].shape != tensor.shape
    ]
    if faults:
        raise InputError(
            f"{path} does not fit the config's model. Use, or inherit from, the config that it was "
            "trained with, which is saved in its work folder. To train a changed model, set "
            f"load_from=None.\n{listing(faults, 3)}"
        )
    if not all(values.isfinite().all() for values in weights.values()):
        raise InputError(f"{path} holds weights that are not finite. Train it again.")
    # A file of format 1 has no checksum, but a copy that was cut short leaves zeros.
    if not all(values.any() for key, values in weights.items() if key.endswith("running_var")):
        raise InputError(f"{path} is damaged: a part of it is zeros. Copy or export it again.")


def _without_losses(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """A loss may have weights of its own, such as a class balance."""
    return {key: weights[key] for key in weights if not _LOSSES.keys() & set(key.split("."))}


def _harmless(node: Any) -> Any:
    """A model's config that builds registered parts only, and fetches nothing.

    The framework takes any importable name for a `type`, so `os.system` would be called.
    """
    if isinstance(node, list | tuple):
        return type(node)(map(_harmless, node))
    if not isinstance(node, dict):
        return node
    node = node | {key: dict(type=kind) for key, kind in _LOSSES.items() if node.get(key)}
    kept = {key: _harmless(value) for key, value in node.items() if key not in _LEFT_OUT}
    if "type" in kept or "_scope_" in kept:
        _check_registered(kept.get("_scope_", "mmseg"), kept.get("type"))
    if ":" in str(kept.get("model_name")):  # timm's way to name a repository or a folder.
        raise InputError(f"Its backbone {kept['model_name']!r} is not one of timm's own.")
    if kept.get("pretrained"):
        kept["pretrained"] = False if "model_name" in kept else None
    return kept


def _check_registered(scope: str, kind: Any) -> None:
    prefix, _, name = str(kind).rpartition(".")
    registry = None
    if {scope, prefix or scope} <= set(_SCOPES):
        registry = import_module(f"{prefix or scope}.registry").MODELS
    while registry is not None:
        registry.import_from_location()
        if name in registry.module_dict:
            return
        registry = registry.parent
    raise InputError(
        f"It names {kind!r}, which is no registered part of {MODELS.scope}. If the part is your "
        "own, name its module with --import MODULE, or in Python import it first."
    )
