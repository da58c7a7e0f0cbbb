"""Building a segmentor from a checkpoint or model file alone."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any

from mmengine.config import ConfigDict
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import DefaultScope
from mmseg.registry import MODELS
from torch import Tensor, nn

from crack_mm.catalog.benchmarks import CENTRELINE_SETS
from crack_mm.errors import InputError, listing
from crack_mm.inference.card import ModelCard
from crack_mm.inference.stored_config import harmless, parse_settings
from crack_mm.io.weights import read_checkpoint


@dataclass(frozen=True)
class StoredModel:
    segmentor: Any
    config: dict[str, Any]
    card: ModelCard


def load_model(path: Path) -> StoredModel:
    content = read_checkpoint(path)
    try:
        card, config = read_card(content), read_model_config(content)
        with DefaultScope.overwrite_default_scope("mmseg"):
            segmentor = revert_sync_batchnorm(MODELS.build(ConfigDict(config)))
    except (InputError, ImportError, KeyError, SyntaxError, TypeError, ValueError) as error:
        raise InputError(f"The model in {path} cannot be built. {error}") from error
    check_fit(content["state_dict"], segmentor, path)
    if not all(weights.isfinite().all() for weights in content["state_dict"].values()):
        raise InputError(f"{path} holds weights that are not finite. Train it again.")
    segmentor.load_state_dict(content["state_dict"])
    return StoredModel(segmentor, config, card_of(segmentor, card))


def read_model_config(content: Mapping[str, Any]) -> dict[str, Any]:
    if notes := content.get("notes"):
        return harmless(notes["model"])
    settings = parse_settings(
        content.get("meta", {}).get("cfg", ""), ("model", "data_preprocessor")
    )
    if "model" not in settings:
        raise InputError("It holds weights but no config. Name a file that training wrote.")
    if settings.get("data_preprocessor"):
        settings["model"].setdefault("data_preprocessor", settings["data_preprocessor"])
    return harmless(settings["model"])


def read_card(content: Mapping[str, Any]) -> ModelCard:
    """As much of the card as the network does not know itself."""
    if notes := content.get("notes"):
        return ModelCard.from_dict(notes)
    meta = content.get("meta", {})
    tta: dict[str, Any] = {}
    with suppress(SyntaxError, ValueError):  # Such a config is still good for `crack-mm test`.
        tta = parse_settings(meta.get("cfg", ""), ["tta_model"]).get("tta_model") or {}
    data = meta.get("dataset_meta", {})
    sides = [max(size) for size in tta.get("sizes", ())]  # Of one data set's photos, so relative.
    scales = [side / median(sides) for side in sides] or tta.get("scales", ModelCard.scales)
    return ModelCard(
        # The Runner names an experiment after its config, with the date and time appended.
        name=meta.get("experiment_name", "").rsplit("_", 2)[0],
        trained_on=data.get("name"),
        scales=tuple(scales),
        symmetries=tuple(tta.get("symmetries", ModelCard.symmetries)),
        centrelines=data.get("centrelines", str(data.get("name")).startswith(CENTRELINE_SETS)),
    )


def card_of(segmentor: Any, card: ModelCard) -> ModelCard:
    """`card` with the segmentor's own threshold and tiles."""
    if segmentor.out_channels == 1:
        card = replace(card, threshold=float(segmentor.decode_head.threshold))
    test_cfg = getattr(segmentor, "test_cfg", None) or {}
    if test_cfg.get("mode") != "slide":
        return card
    (rows, columns), (down, across) = test_cfg["crop_size"], test_cfg["stride"]
    return replace(card, tile=(rows, columns), overlap=(rows - down, columns - across))


def check_fit(weights: Mapping[str, Tensor], model: nn.Module, path: Path) -> None:
    """Refuses weights of another network, which the framework would load with only a warning."""
    wanted = model.state_dict()
    faults = [f"{key} is missing" for key in wanted if key not in weights]
    faults += [f"{key} is not in the model" for key in weights if key not in wanted]
    faults += [
        f"{key} is {list(weights[key].shape)}, not {list(tensor.shape)}"
        for key, tensor in wanted.items()
        if key in weights and weights[key].shape != tensor.shape
    ]
    if faults:
        raise InputError(
            f"{path} does not fit the config's model. Use the config that it was trained with, "
            "which is saved in its work folder. To train a changed model, set load_from=None.\n"
            + listing(faults, 3)
        )
