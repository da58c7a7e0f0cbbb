"""`crack-mm measure`: folders of masks, with or without their photos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from crack_mm.catalog.pairing import pair_files
from crack_mm.errors import InputError
from crack_mm.io.bit_masks import read_bits
from crack_mm.io.encoding import MaskEncoding, decide_encoding
from crack_mm.io.mask_values import survey_mask
from crack_mm.io.sources import Source
from crack_mm.measurement.crack import Crack
from crack_mm.measurement.measuring import Measuring
from crack_mm.measurement.public import measure_mask
from crack_mm.measurement.scale import Scale
from crack_mm.progress import map_files
from crack_mm.survey.inputs import Inputs, Item


@dataclass(frozen=True)
class MeasuredMasks:
    """`scales` has one for each mask that was measured."""

    encoding: MaskEncoding
    scales: list[Scale]
    cracks: list[Crack]
    failures: list[str]


def measure_masks(
    masks: Inputs,
    photos: Inputs | None,
    measuring: Measuring,
    scales: Path | None,
    crack: Sequence[str],
    mask_widths: bool,
) -> MeasuredMasks:
    partners = _partners(masks, photos) if photos else {}
    measurings = (photos or masks).measurings(measuring, scales)

    def measure(item: Item) -> tuple[Scale, list[Crack]]:
        photo, source = partners.get(item.path), Source(item.path)
        if photos and not photo:
            raise InputError(f"{item.path} has no photo of its name, or has several.")
        own = measurings[photo or item.path]
        scale, cracks = measure_mask(read_bits(source, encoding), source, photo, own, mask_widths)
        return scale, [replace(crack, image=item.label) for crack in cracks]

    surveys, unreadable = map_files(
        lambda item: survey_mask(item.path), masks.items, "Reading masks"
    )
    encoding = decide_encoding(list(surveys.values()), crack)
    found, failures = map_files(measure, [masks.items[index] for index in surveys], "Measuring")
    return MeasuredMasks(
        encoding,
        scales=[scale for scale, _ in found.values()],
        cracks=[crack for _, cracks in found.values() for crack in cracks],
        failures=[*masks.failures.values(), *unreadable, *failures],
    )


def _partners(masks: Inputs, photos: Inputs) -> dict[Path, Path]:
    """Each mask's photo."""
    if len(masks.items) == len(photos.items) == 1:
        return {masks.items[0].path: photos.items[0].path}
    labels = {item.path: Path(item.label) for item in masks.items}
    candidates = {item.path: Path(item.label) for item in photos.items if item.path not in labels}
    return {mask: photo for photo, mask in pair_files(candidates, labels).pairs.items()}
