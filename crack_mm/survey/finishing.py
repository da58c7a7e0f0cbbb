"""From a photo's prediction and corrections to its record and its files."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from crack_mm.errors import InputError
from crack_mm.io.bit_masks import write_bits
from crack_mm.io.files import file_digest, write_text
from crack_mm.io.images import write_image
from crack_mm.io.photos import Photo, read_photo
from crack_mm.io.sidecars import write_sidecars
from crack_mm.measurement.classes import WidthClasses
from crack_mm.measurement.crack import Crack, rounded
from crack_mm.measurement.cracks import measure_cracks
from crack_mm.measurement.scale import Scale
from crack_mm.ops.bitmask import BitMask
from crack_mm.report.geojson import as_collection, features_on_earth
from crack_mm.report.overlays import marked_overlay, preview_of
from crack_mm.results import stored
from crack_mm.results.areas import Area
from crack_mm.results.corrections import Corrections
from crack_mm.results.folder import ResultFolder
from crack_mm.results.painting import corrections_with_paint, read_painted
from crack_mm.results.records import Prediction, Record
from crack_mm.results.run import Entry, Run

AREA_SAMPLES = 200  # Each way, for the area that was surveyed.
VOUCHED = 0.8  # The share of a crack that a person must have confirmed or drawn.


@dataclass(frozen=True)
class Measured:
    record: Record
    mask: BitMask
    prediction: Prediction


@dataclass(frozen=True)
class Finisher:
    """`open_photo` gives None for a photo that is gone."""

    folder: ResultFolder
    run: Run
    open_photo: Callable[[Entry], Photo | None]

    def finished(self, entry: Entry) -> Record | None:
        """The record, if it and the photo's files are up to date."""
        record = self.folder.record(entry)
        if not record or record.basis != self.basis(entry, self.folder.corrections(entry)):
            return None
        kinds = ["masks", "predictions", *["overlays", "previews"] * (not entry.is_missing)]
        if not all(self.folder.path(kind, entry).is_file() for kind in kinds):
            return None
        return record if file_digest(self.folder.path("masks", entry)) == record.mask_file else None

    def finish(self, entry: Entry, photo: Photo | None = None) -> Record:
        """Brings the photo's files up to date."""
        photo = photo or self.open_photo(entry)
        corrections = corrections_with_paint(self.folder, entry)
        return self._save(entry, self.measure(entry, corrections, photo), photo)

    def mask(self, entry: Entry) -> BitMask:
        """With the corrections that are saved."""
        corrections = self.folder.corrections(entry)
        return corrections.apply(self._prediction(entry, corrections).mask.mask()).mask

    def basis(self, entry: Entry, corrections: Corrections) -> str:
        """A digest of what a record depends on, but for the prediction."""
        limits = entry.place and self.run.width_classes  # They are in its GeoJSON file.
        return stored.digest_of([replace(entry, paths=()), corrections.edits, limits])

    def measure(
        self,
        entry: Entry,
        corrections: Corrections,
        photo: Photo | None,
        earlier: Record | None = None,
    ) -> Measured:
        """Writes nothing. Cracks that an `earlier` record has too keep their widths."""
        prediction = self._prediction(entry, corrections)
        shape = prediction.mask.shape
        corrected = corrections.apply(prediction.mask.mask())
        scale = corrections.scale or entry.measuring.scale(
            entry.georeference, shape, prediction.markers
        )
        earlier = earlier or self.folder.record(entry)
        known = earlier.cracks if earlier and earlier.scale == scale else []
        cracks = measure_cracks(
            corrected.mask,
            scale,
            photo.filled if photo else None,
            # Only format 1 gave a mask's widths, and a photo that is gone must not bring them back.
            mask_widths=entry.size is not None and not prediction.centrelines,
            min_length=entry.measuring.min_length,
            ratings=prediction.ratings,
            known=[crack for crack in known if not photo or crack.width_source == "photo"],
        )
        standing = corrections.standing
        if standing or known:
            cracks = [
                replace(c, reviewed=_is_vouched(c, corrected.mask, corrected.vouched))
                for c in cracks
            ]
        if prediction.gaps:
            prediction.gaps.add_to(corrected.left_out)
        record = Record(
            photo=entry.digest,
            settings=prediction.settings,
            basis=self.basis(entry, corrections),
            edits=len(corrections.edits),
            shape=shape,
            scale=scale,
            area=_surveyed_area(corrected.left_out, scale),
            cracks=cracks,
            strongest=prediction.strongest,
            backend=prediction.backend,
            undoes=standing[-1].kind if standing else None,
            is_checked=corrections.is_checked,
            left_out=[line for edit in standing for line in edit.outline],
        )
        return Measured(record, corrected.mask, prediction)

    def _prediction(self, entry: Entry, corrections: Corrections) -> Prediction:
        prediction = self.folder.prediction(entry)
        if not prediction and not (entry.is_missing and corrections.edits):
            raise InputError(f"{entry.label} has no prediction. Run `crack-mm predict` again.")
        prediction = prediction or Prediction(Area.of(BitMask(corrections.shape)))
        if corrections.edits and corrections.shape != prediction.mask.shape:
            path = self.folder.path("corrections", entry)
            raise InputError(f"{path} is for another size than {entry.label} has. Remove it.")
        return prediction

    def _save(self, entry: Entry, measured: Measured, photo: Photo | None) -> Record:
        record, mask, georeference = measured.record, measured.mask, entry.georeference
        path = self.folder.path("masks", entry)
        if not path.is_file() or not np.array_equal(read_painted(path).bits, mask.bits):
            write_bits(path, mask, georeference, measured.prediction.centrelines)
        elif path.suffix == ".png":
            write_sidecars(path, georeference)
        record = replace(record, mask_file=file_digest(path))

        path = self.folder.path("previews", entry)
        preview = preview_of(photo) if photo else read_photo(path) if path.is_file() else None
        if preview is not None:
            if not path.is_file():
                write_image(path, preview)
            write_image(
                self.folder.path("overlays", entry), marked_overlay(preview, mask, record.cracks)
            )

        cracks = WidthClasses(self.run.width_classes).sort(record.cracks, entry.label)
        if (features := features_on_earth(cracks, georeference)) is not None:
            write_text(self.folder.path("geojson", entry), as_collection(features))
        stored.save_sealed(self.folder.path("records", entry), record)
        return record


def _is_vouched(crack: Crack, mask: BitMask, vouched: BitMask) -> bool:
    middles = [(line[1:] + line[:-1]) / 2 for line in crack.lines]
    points = np.concatenate([[(crack.x, crack.y)], *middles]).round().astype(int)
    columns, rows = points.clip(0, np.array(mask.shape[::-1]) - 1).T
    on_crack = mask.at_points(rows, columns)
    return bool(
        vouched.at_points(rows, columns)[on_crack].sum() >= VOUCHED * max(on_crack.sum(), 1)
    )


def _surveyed_area(left_out: BitMask, scale: Scale) -> float:
    height, width = left_out.shape
    samples = AREA_SAMPLES if scale.marker or left_out.any() else 1
    shares = (np.arange(samples) + 0.5) / samples
    rows, columns = (shares[:, None] * height).astype(int), (shares * width).astype(int)
    areas = scale.pixel_area(columns + 1j * rows) * ~left_out.at_points(rows, columns)
    return rounded(areas.mean() * height * width)
