"""Scoring any tool's saved maps, with no model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from crack_mm.catalog.audit import Audit
from crack_mm.catalog.examples import Settings
from crack_mm.catalog.pairing import pair_files
from crack_mm.errors import InputError, listing
from crack_mm.evaluation.scorer import ImageCounts, Scorer
from crack_mm.io.encoding import decide_encoding
from crack_mm.io.files import output_names
from crack_mm.io.listing import list_files
from crack_mm.io.maps import is_map_file, read_map
from crack_mm.io.mask_values import survey_mask
from crack_mm.io.masks import is_mask_file
from crack_mm.ops.counts import to_levels
from crack_mm.progress import map_all_files


@dataclass(frozen=True)
class Label:
    """A target that is not read yet. `name` is the relative path that a map pairs with."""

    name: Path
    read: Callable[[], np.ndarray]


def labels_in_folder(folder: Path, settings: Settings) -> dict[Path, Label]:
    masks = list(filter(is_mask_file, list_files(folder)))
    surveys = map_all_files(survey_mask, masks, "Reading labels")
    encoding = decide_encoding(surveys, settings.crack, settings.ignore)
    print(f"In the labels, {encoding}.")
    return {path: Label(path.relative_to(folder), partial(encoding.read, path)) for path in masks}


def labels_in_split(audit: Audit, split: str) -> dict[Path, Label]:
    """The targets that testing uses, under the names that `--out` gives to its maps."""
    checked = audit.sound_split(split).checked
    print(f"In the labels, {audit.reader}.")
    names = output_names([item.example.photo for item in checked])
    return {
        item.example.photo: Label(name, partial(audit.reader.target, item.example, item.shape))
        for item, name in zip(checked, names, strict=True)
    }


def score_maps(
    folder: Path,
    labels: dict[Path, Label],
    scorer: Scorer,
    threshold: float = 0.5,
    allow_partial: bool = False,
) -> dict[str, Any]:
    """The summary, with the precision-recall `curve` and the scores `per_image`."""
    if not 0 <= threshold <= 1:
        raise InputError(f"The threshold is {threshold}. Give one from 0 to 1.")
    pairs = _pair(folder, labels, allow_partial)

    def count(path: Path) -> tuple[ImageCounts, float]:
        scores, target = read_map(path), labels[pairs[path]].read()
        if scores.shape != target.shape:
            raise InputError(
                f"{path} is {scores.shape[1]}x{scores.shape[0]}, but the label {pairs[path]} is "
                f"{target.shape[1]}x{target.shape[0]}. Save the map at the label's size."
            )
        mask = to_levels(scores, np.array([threshold])) > 0
        return scorer.count(scores, target, mask), _peak(scores)

    images, peaks = zip(*map_all_files(count, list(pairs), "Scoring"), strict=True)
    if 0 < max(peaks) <= 1 / 255:
        raise InputError(
            f"No map in {folder} goes above 1/255 of its range, so they look like 0/1 masks or "
            "8-bit values in 16-bit files. Scale them to the whole range of their type."
        )
    result = scorer.summarise(images)
    per_image = {
        path.relative_to(folder).as_posix(): scorer.image_scores(image, result["ODS_threshold"])
        for path, image in zip(pairs, images, strict=True)
    }
    return result | {"threshold": threshold, "curve": scorer.curve(images), "per_image": per_image}


def _peak(scores: np.ndarray) -> float:
    """The largest value of an integer map, as a share of its range. Floats count as full."""
    return scores.max() / np.iinfo(scores.dtype).max if scores.dtype.kind == "u" else 1.0


def _pair(folder: Path, labels: dict[Path, Label], allow_partial: bool) -> dict[Path, Path]:
    maps = {path: path.relative_to(folder) for path in filter(is_map_file, list_files(folder))}
    if not maps or not labels:
        raise InputError(f"Found {len(maps)} maps in {folder} and {len(labels)} labels: no pairs.")
    pairing = pair_files(maps, {path: label.name for path, label in labels.items()})
    faults = [] if allow_partial else [f"{path} has no map." for path in pairing.lone_labels]
    faults += [f"{path} has no label." for path in pairing.lone_photos]
    faults += map(pairing.doubt, pairing.rivals)
    if faults:
        raise InputError(
            f"Maps and labels must pair up by name, one to one:\n{listing(faults)}\n"
            "To score one split of a data set, give the data set's folder and --split. To score "
            "only the labels that have a map, add --allow-partial."
        )
    return pairing.pairs
