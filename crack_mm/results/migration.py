"""Opening a results folder of any format.

Format 1 kept corrections only in `masks/`, and knew a photo by its name and size. Its photos get
stand-in digests, until `predict` sees them again.
"""

import shutil
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np

from crack_mm.errors import InputError
from crack_mm.io.bit_masks import CENTRELINE_TAG
from crack_mm.io.files import as_text, file_digest, read_json
from crack_mm.io.listing import RUN_FILE
from crack_mm.io.photos import Photo, read_photo
from crack_mm.io.scale_table import PixelSize
from crack_mm.io.sources import Source
from crack_mm.measurement.assembly import Rating
from crack_mm.measurement.measuring import Measuring
from crack_mm.measurement.scale import Scale
from crack_mm.ops.geometry import shrink_in_strips
from crack_mm.results import stored
from crack_mm.results.areas import Area
from crack_mm.results.corrections import Corrections, Edit
from crack_mm.results.folder import ResultFolder
from crack_mm.results.painting import read_painted
from crack_mm.results.records import Prediction
from crack_mm.results.run import Entry, Place, Run, from_url, to_url

SAME_PHOTO = 10  # The median difference, in levels, of a photo from its own overlay is far less.


@dataclass
class _Measuring:
    mm_per_px: PixelSize | None = None
    width_classes: tuple[float, ...] = ()
    min_length: float = Measuring.min_length


@dataclass
class _Record:
    source: tuple[str, int, int] | None = None
    predicted_digest: str = ""
    measuring: _Measuring = field(default_factory=_Measuring)
    ratings: list[Rating] = field(default_factory=list)
    strongest: float | None = None


def is_format_1(folder: ResultFolder) -> bool:
    path = folder.root / RUN_FILE
    folder.require_results()
    with suppress(InputError, AttributeError):
        return path.stat().st_size < 1 << 16 and read_json(path).get("format") == 1
    return False


def open_run(folder: ResultFolder) -> Run:
    """For a folder that the caller owns. The run file changes last, so this can start again."""
    if not is_format_1(folder):
        return folder.read_run()
    run = Run(is_finished=True, about={"Model": "that of an earlier release of crack_mm"})
    masks = sorted((folder.root / "masks").rglob("[!.]*"))
    for mask in (path for path in masks if path.suffix in (".png", ".tif") and path.is_file()):
        entry, record = _migrate(folder, mask)
        run.entries.append(entry)
        run.width_classes = record.measuring.width_classes or run.width_classes
    run.summaries = folder.summary_digests()
    folder.write_run(run)
    return run


def _migrate(folder: ResultFolder, path: Path) -> tuple[Entry, _Record]:
    """A mask without a record may be someone's work, and so counts as painted."""
    name, record = path.relative_to(folder.root / "masks"), _Record()
    with suppress(FileNotFoundError, InputError):
        record = stored.load(folder.root / "records" / name.with_suffix(".json"), _Record, "")
    label, size, _ = record.source or (name.as_posix(), 0, 0)
    source, area = Source(path), Area.of(read_painted(path))
    scale = Scale.given(record.measuring.mm_per_px)
    entry = Entry(
        as_text(label),
        to_url(name),
        stored.digest_of(to_url(name)),
        is_missing=True,
        measuring=Measuring(scale, min_length=record.measuring.min_length),
        place=Place.of(source.georeference),
        size=size,
    )
    prediction = Prediction(
        area,
        ratings=record.ratings,
        strongest=record.strongest,
        centrelines=CENTRELINE_TAG in source.header.tags,
    )
    stored.save_sealed(folder.path("predictions", entry), prediction)
    if file_digest(path) != record.predicted_digest:
        edits = (Edit("paint", area, file=file_digest(path)),)
        stored.save(folder.path("corrections", entry), Corrections(entry.label, area.shape, edits))
    if folder.path("overlays", entry).is_file():
        folder.path("previews", entry).parent.mkdir(exist_ok=True)
        shutil.copy(folder.path("overlays", entry), folder.path("previews", entry))
    return entry, record


def adopt(folder: ResultFolder, old: Entry, entries: list[Entry]) -> Entry:
    """Hands the corrections of a photo from format 1 to the input that is that photo, if any."""
    corrections = folder.corrections(old)
    for new in sorted(entries, key=lambda new: new.label != old.label):
        path = from_url(new.paths[0])
        if path.stem != Path(old.label).stem and path.stat().st_size != old.size:
            continue
        with suppress(InputError):
            if _is_same_photo(folder, old, corrections.shape, Source(path)):
                if not folder.corrections(new).edits:
                    stored.save(folder.path("corrections", new), corrections)
                    return replace(old, digest=new.digest, size=None)
                if stored.encode(folder.corrections(new)) == stored.encode(corrections):
                    return replace(old, digest=new.digest, size=None)
    return old


def _is_same_photo(folder: ResultFolder, old: Entry, shape: tuple[int, int], new: Source) -> bool:
    photo = Photo.open(new)
    if photo.shape != shape:
        return False
    if not folder.path("previews", old).is_file():
        return new.path.stat().st_size == old.size
    overlay = read_photo(folder.path("previews", old))
    shown = shrink_in_strips(photo.filled, shape, max(overlay.shape))
    shown = cv2.resize(shown, overlay.shape[1::-1], interpolation=cv2.INTER_AREA)
    apart = np.median(cv2.absdiff(shown, overlay))
    # Plain concrete is near any other in level, so its grain must agree too.
    return apart < min(SAME_PHOTO, 0.7 * np.median(cv2.absdiff(shown[::-1, ::-1], overlay)) + 1)
