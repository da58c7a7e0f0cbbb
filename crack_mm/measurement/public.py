"""`crack_mm.measure`, which the command of that name calls too."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from crack_mm.errors import InputError
from crack_mm.io.bit_masks import CENTRELINE_TAG, mask_of_array, read_bits
from crack_mm.io.encoding import decide_encoding
from crack_mm.io.files import as_text
from crack_mm.io.mask_values import survey_mask
from crack_mm.io.photos import AnyPhoto, Photo, open_photo
from crack_mm.io.scale_table import PixelSize
from crack_mm.io.sources import Source
from crack_mm.measurement.classes import WidthClasses
from crack_mm.measurement.crack import Crack
from crack_mm.measurement.cracks import MIN_LENGTH, measure_cracks
from crack_mm.measurement.markers import marker_areas
from crack_mm.measurement.measuring import Measuring, Scene
from crack_mm.measurement.scale import Scale
from crack_mm.ops.bitmask import BitMask


def measure(
    mask: AnyPhoto,
    photo: AnyPhoto | None = None,
    mm_per_px: float | PixelSize | None = None,
    *,
    marker_mm: float | None = None,
    width_classes: Sequence[float] = (),
    min_length: float = MIN_LENGTH,
    crack: Sequence[int | str] = (),
) -> list[Crack]:
    """The cracks of a mask, longest first.

    Args:
        mask: A file or an array.
        photo: The same. Without it, the widths are those of the mask.
        mm_per_px: A pixel's size, or its width and height, for a photo with no scale of its own.
        marker_mm: The side of a marker that the photo may show.
        crack: The mask's value for a crack, where that is unclear.
    """
    measuring = Measuring(Scale.given(mm_per_px), marker_mm, min_length)
    if isinstance(mask, str | os.PathLike):
        source = Source(Path(mask).expanduser())
        bits = read_bits(source, decide_encoding([survey_mask(source.path)], crack))
    else:
        source, bits = None, mask_of_array(np.asarray(mask), crack)
    scale, cracks = measure_mask(bits, source, photo, measuring)
    return finish_cracks(cracks, scale, width_classes, mask if photo is None else photo)


def finish_cracks(
    cracks: list[Crack], scale: Scale, limits: Sequence[float], image: Any
) -> list[Crack]:
    """Gives the cracks of a single image their class and its name."""
    name = as_text(Path(image).name) if isinstance(image, str | os.PathLike) else ""
    return WidthClasses(limits, scale.unit).sort(cracks, name)


def measure_mask(
    mask: BitMask,
    source: Source | None,
    image: AnyPhoto | None,
    measuring: Measuring,
    mask_widths: bool = True,
) -> tuple[Scale, list[Crack]]:
    """`source` is the mask's file, if it has one."""
    georeference, markers = source.georeference if source else {}, []
    photo: Photo | None = None
    if image is not None:
        photo, own = open_photo(image)
        georeference = own or georeference
        if photo.shape != mask.shape:
            raise InputError(
                f"{source.path if source else 'The mask'} is {mask.shape[1]}x{mask.shape[0]}, but "
                f"its photo is {photo.shape[1]}x{photo.shape[0]}. Give a mask of the photo's size."
            )
        markers = Scene.of(photo, bool(measuring.marker_mm)).markers
    elif measuring.marker_mm:
        raise InputError("A marker is found in a photo, not in a mask. Give the photos too.")
    if markers:
        mask = BitMask.of(mask[:] & ~marker_areas(markers, mask.shape))
    scale = measuring.scale(georeference, mask.shape, markers)
    mask_widths = mask_widths and not (source and CENTRELINE_TAG in source.header.tags)
    read = photo.filled if photo else None
    least = measuring.min_length
    return scale, measure_cracks(mask, scale, read, mask_widths=mask_widths, min_length=least)
