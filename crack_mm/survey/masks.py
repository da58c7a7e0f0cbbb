"""Reading and measuring masks of any size."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from PIL import Image

from crack_mm.errors import InputError
from crack_mm.io.encoding import MaskEncoding, decide_encoding
from crack_mm.io.masks import MaskSurvey, count_values, from_colour, survey_mask
from crack_mm.io.sources import Source
from crack_mm.ops import CRACK
from crack_mm.ops.bitmask import BitMask, row_bands
from crack_mm.progress import map_files
from crack_mm.survey.folder import Item
from crack_mm.survey.measuring import Measuring

# Marks a mask from a model that was trained on centre lines.
CENTRELINE_TAG = "crack_mm_centrelines"


def measure_masks(
    items: Sequence[Item], measuring: Measuring, crack: Sequence[str], widths: bool
) -> tuple[str, dict[str, list[dict[str, Any]]], list[str]]:
    """The unit, each mask's cracks by its label, and the message of each that was refused."""

    def open_mask(item: Item) -> tuple[Item, Source, MaskSurvey]:
        return item, (source := Source(item.path)), _survey(source)

    def measure(mask: tuple[Item, Source, MaskSurvey]) -> tuple[str, list[dict[str, Any]]]:
        item, source, _ = mask
        has_widths = widths and CENTRELINE_TAG not in source.tags
        _, cracks = measuring.measure(_read_bits(source, encoding), source, has_widths)
        return item.label, [found.figures for found in cracks]

    opened, failures = map_files(open_mask, items, "Reading masks")
    masks = list(opened.values())
    encoding = decide_encoding([survey for _, _, survey in masks], crack)
    units = {measuring.scale(source)[0]: source.path for _, source, _ in masks}
    if len(units) > 1:
        raise InputError(
            f"{units['mm']} has a scale, but {units['px']} has none. Measure them apart, or give "
            "--mm-per-px."
        )
    found, late_failures = map_files(measure, masks, "Measuring")
    return next(iter(units), "px"), dict(found.values()), failures + late_failures


def read_result(source: Source) -> BitMask:
    """A mask that `predict` wrote, perhaps painted over since. White is crack."""
    survey = _survey(source)
    if survey.counts.keys() <= {0, 255}:
        return _read_bits(source, MaskEncoding((255,)))
    try:
        return _read_bits(source, decide_encoding([survey]))
    except InputError as error:
        raise InputError(
            f"{source.path} has several colours. Paint cracks in white only."
        ) from error


def _survey(source: Source) -> MaskSurvey:
    if not source.raster:
        return survey_mask(source.path)
    counts: Counter[int] = Counter()
    for values in _strips(source):
        counts.update(count_values(values))
    return MaskSurvey(source.shape, counts, {}, lossy=False)


def _read_bits(source: Source, encoding: MaskEncoding) -> BitMask:
    if not source.raster:
        return BitMask.of(encoding.read(source.path) == CRACK)
    mask = BitMask(source.shape)
    for values in _strips(source):
        mask.append(encoding.target(values) == CRACK)
    return mask


def _strips(source: Source) -> Iterator[np.ndarray]:
    for rows in row_bands(source.shape):
        values, valid = from_colour(Image.fromarray(source.read(rows))), source.valid(rows)
        yield values if valid is None else values * valid
