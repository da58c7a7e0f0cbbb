"""The card of any file that a release has written.

Format 1 kept the threshold among the weights. Its checkpoints had no card, but only the text of
their config, which is parsed here and never run. So do those of MMSegmentation's own Runner.
"""

import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from crack_mm.catalog.benchmarks import CENTRELINE_SETS
from crack_mm.errors import InputError
from crack_mm.inference.card import CARD_KEY, FORMAT, ModelCard
from crack_mm.io.config_text import parse_config

THRESHOLD_WEIGHT = "decode_head.stored_threshold"


def read_card(meta: Mapping[str, Any], weights: dict[str, Any]) -> ModelCard:
    """The card in a file's `meta`. It takes format 1's threshold out of `weights`."""
    old_threshold = weights.pop(THRESHOLD_WEIGHT, None)
    if CARD_KEY not in meta:
        return _card_of_checkpoint(meta, old_threshold)
    stored = meta[CARD_KEY]
    if stored["format"] > FORMAT:
        raise InputError("The model was written by a later crack_mm. Upgrade crack_mm.")
    card = ModelCard.from_dict(stored)
    return _without_phase(card.with_config(stored)) if card.model else card


def _card_of_checkpoint(meta: Mapping[str, Any], old_threshold: Any) -> ModelCard:
    data = meta.get("dataset_meta", {})
    card = ModelCard(
        # The Runner names an experiment after its config, with the date and time appended.
        name=meta.get("experiment_name", "").rsplit("_", 2)[0],
        centrelines=data.get("centrelines", str(data.get("name")).startswith(CENTRELINE_SETS)),
        trained_on=data.get("name"),
        photos=data.get("photos", ()),
        seed=meta.get("seed"),
        steps=meta.get("iter"),
    )
    cfg = parse_config(meta.get("cfg", ""))
    head = cfg.get("model", {}).get("decode_head") or {}
    threshold = head.get("threshold") or old_threshold or (head.get("out_channels") == 1 and 0.3)
    card = replace(card, threshold=float(threshold or card.threshold))
    if sizes := sorted((cfg.get("tta_model") or {}).get("sizes", ()), key=max):
        own = sizes[len(sizes) // 2]  # They were meant for photos of the middle size.
        cfg["tta_model"]["scales"] = [(max(s) / max(own), min(s) / min(own)) for s in sizes]
    return _without_phase(card.with_config(cfg)) if "model" in cfg else card


def _without_phase(card: ModelCard) -> ModelCard:
    if card.model.get("phase_radius"):
        print("crack-mm: AIFT no longer has `phase_radius`. Train this one again.", file=sys.stderr)
    return replace(card, model={k: v for k, v in card.model.items() if k != "phase_radius"})
