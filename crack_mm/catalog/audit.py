"""Opening every file of a data set once: the encoding, the sizes and the faults."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from crack_mm.catalog.benchmarks import BENCHMARKS, find_benchmark
from crack_mm.catalog.examples import Catalog, Example, LabelReader, Settings, Split
from crack_mm.catalog.holdout import hold_out
from crack_mm.catalog.own import find_own_data
from crack_mm.errors import InputError, listing
from crack_mm.io.drawings import Drawing, decide_classes
from crack_mm.io.encoding import decide_encoding
from crack_mm.io.mask_values import MaskSurvey, survey_mask
from crack_mm.io.photos import read_preview
from crack_mm.ops import CRACK
from crack_mm.progress import map_files

THUMBNAIL = 32


@dataclass(frozen=True)
class Checked:
    """A sound example, with the (H, W) that it is used at and a square grey thumbnail."""

    example: Example
    shape: tuple[int, int]
    crack_pixels: int
    thumbnail: np.ndarray


@dataclass
class SplitAudit:
    name: str
    split: Split
    checked: list[Checked] = field(default_factory=list)
    mismatched: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)

    @property
    def is_whole(self) -> bool:
        """Whether a public data set's split has as many pairs as it is published with."""
        return self.split.expected in (None, len(self.split.examples))


def title(name: str, used: int, whole: int) -> str:
    """A data set's name in results, which says so if only a part of it is used."""
    return name if used == whole else f"{name} (partial: {used} of {whole})"


class Audit:
    """A data folder, read. `benchmark` names a public data set, or is None for one's own."""

    def __init__(self, root: Path, benchmark: str | None, settings: Settings) -> None:
        self.root = root = root.expanduser()
        self.settings = settings
        found = (
            find_benchmark(BENCHMARKS[benchmark], root)
            if benchmark
            else find_own_data(root, settings)
        )
        self.catalog: Catalog = hold_out(found, settings)
        self._splits: dict[str, SplitAudit] = {}

    @cached_property
    def _surveys(self) -> dict[Path, MaskSurvey]:
        """Every readable mask of every split, since one split may not show all the values."""
        masks = [e.label for e in self.catalog.examples if isinstance(e.label, Path)]
        surveys, _ = map_files(survey_mask, masks, "Reading masks")  # `_check` names the rest.
        return {masks[index]: survey for index, survey in surveys.items()}

    @cached_property
    def reader(self) -> LabelReader:
        drawings = [e.label for e in self.catalog.examples if isinstance(e.label, Drawing)]
        crack, ignore = self.settings.crack, self.settings.ignore
        if drawings:
            used = {shape.name for drawing in drawings for shape in drawing.shapes}
            names, width = self.catalog.class_names, self.settings.line_width
            return LabelReader(classes=decide_classes(used, names, crack, ignore, width))
        surveys = list(self._surveys.values())
        return LabelReader(encoding=decide_encoding(surveys, crack, ignore, self.catalog.legend))

    def split(self, name: str) -> SplitAudit:
        if name not in self.catalog.splits:
            raise InputError(
                f"{self.catalog.name} in {self.root} has no {name} split, only "
                f"{' and '.join(self.catalog.splits)}."
            )
        if name not in self._splits:
            self._splits[name] = self._audit(name, self.catalog.splits[name], self.reader)
        return self._splits[name]

    def faults(self, name: str) -> dict[str, list[str]]:
        """By kind, all that stops a run on this split. `check` and training share it."""
        audit = self.split(name)
        split, found = audit.split, len(audit.split.examples)
        excused = self.settings.allow_partial and split.expected is not None
        faults = dict(unreadable=audit.unreadable, mismatched=audit.mismatched)
        faults["unpaired"] = [] if excused else split.unpaired
        if split.expected and not (audit.is_whole or (found and excused)):
            faults["incomplete"] = [
                f"{name} has {found} pairs, not {split.expected}. Download it again, or add "
                "--allow-partial to get results that are marked as partial."
            ]
        may_lack_cracks = self.settings.expects_no_cracks or self.catalog.may_lack_cracks
        needs_cracks = name == "train" and not may_lack_cracks
        has_cracks = any(item.crack_pixels for item in audit.checked)
        if needs_cracks and not has_cracks and not any(faults.values()):
            faults["empty"] = [f"No training label marks a crack ({self.reader})."]
        return faults

    def sound_split(self, name: str) -> SplitAudit:
        """The split, or an error that names everything that is wrong with it."""
        if faults := [fault for kind in self.faults(name).values() for fault in kind]:
            title = f"The {name} split of {self.catalog.name} in {self.root}"
            raise InputError(f"{title} cannot be used:\n{listing(faults)}")
        return self.split(name)

    def title(self, split: str, used: int) -> str:
        whole = self.catalog.splits[split].expected or len(self.catalog.splits[split].examples)
        return title(self.catalog.name, used, whole)

    def _audit(self, name: str, split: Split, reader: LabelReader) -> SplitAudit:
        outcomes, unreadable = map_files(
            lambda example: self._check(example, reader), split.examples, f"Checking {name}"
        )
        return SplitAudit(
            name,
            split,
            checked=[outcome for outcome in outcomes.values() if isinstance(outcome, Checked)],
            mismatched=[outcome for outcome in outcomes.values() if isinstance(outcome, str)],
            unreadable=split.unreadable + unreadable,
        )

    def _check(self, example: Example, reader: LabelReader) -> Checked | str:
        preview, photo_shape = read_preview(example.photo, 4 * THUMBNAIL)
        label = example.label
        if isinstance(label, Drawing) and label.shape not in (None, photo_shape):
            return _mismatch(example, label.shape or photo_shape, photo_shape)
        survey = None
        if isinstance(label, Path):
            survey = self._surveys.get(label) or survey_mask(label)
        if survey and not example.region:
            shape, crack = survey.shape, reader.encoding.crack_pixels(survey.counts)
        else:
            target = reader.target(example, photo_shape)
            shape, crack = (target.shape[0], target.shape[1]), int((target == CRACK).sum())
        same_aspect = shape[0] * photo_shape[1] == shape[1] * photo_shape[0]
        if shape != photo_shape and not (example.shrinks and same_aspect):
            return _mismatch(example, shape, photo_shape)
        grey = cv2.cvtColor(preview, cv2.COLOR_RGB2GRAY)
        thumbnail = cv2.resize(grey, (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA)
        return Checked(example, shape, crack, thumbnail)


def _mismatch(example: Example, label: tuple[int, int], photo: tuple[int, int]) -> str:
    fix = "Export the label at the photo's size."
    if label == photo[::-1]:
        fix = "Turn the label to match the photo as a viewer shows it, EXIF orientation included."
    return (
        f"{example.files[1]} is {label[1]}x{label[0]}, but {example.photo} is "
        f"{photo[1]}x{photo[0]}. {fix}"
    )
