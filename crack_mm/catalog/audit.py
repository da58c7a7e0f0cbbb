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
from crack_mm.io.images import read_preview
from crack_mm.io.masks import MaskSurvey, survey_mask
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
        surveys, _ = map_files(survey_mask, masks, "Reading masks")
        return {masks[index]: survey for index, survey in surveys.items()}

    @cached_property
    def reader(self) -> LabelReader:
        drawings = [e.label for e in self.catalog.examples if isinstance(e.label, Drawing)]
        crack, ignore = self.settings.crack, self.settings.ignore
        if drawings:
            names, width = self.catalog.class_names, self.settings.line_width
            return LabelReader(classes=decide_classes(drawings, names, crack, ignore, width))
        return LabelReader(encoding=decide_encoding(list(self._surveys.values()), crack, ignore))

    def split(self, name: str) -> SplitAudit:
        if name not in self.catalog.splits:
            raise InputError(
                f"{self.catalog.name} in {self.root} has no {name} split, only "
                f"{' and '.join(self.catalog.splits)}."
            )
        if name not in self._splits:
            self._splits[name] = self._audit(name, self.catalog.splits[name], self.reader)
        return self._splits[name]

    def sound_split(self, name: str) -> SplitAudit:
        """The split, or an error that names everything that is wrong with it."""
        audit = self.split(name)
        split, title = audit.split, f"The {name} split of {self.catalog.name} in {self.root}"
        excused = self.settings.allow_partial and split.expected is not None
        faults = [*audit.unreadable, *audit.mismatched, *([] if excused else split.unpaired)]
        if faults:
            raise InputError(f"{title} cannot be used:\n{listing(faults)}")
        if not split.examples or not (audit.is_whole or excused):
            raise InputError(
                f"{title} has {len(split.examples)} pairs, not {split.expected}. Download it "
                "again, or add --allow-partial to get results that are marked as partial."
            )
        return audit

    def title(self, split: str, used: int) -> str:
        """The data set's name in results, which says so if `used` is not the whole split."""
        whole = self.catalog.splits[split].expected or len(self.catalog.splits[split].examples)
        return self.catalog.name + ("" if used == whole else f" (partial: {used} of {whole})")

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
        if isinstance(label, Path) and label in self._surveys and not example.region:
            survey = self._surveys[label]
            values, counts = (np.array(list(v)) for v in (survey.counts, survey.counts.values()))
            shape, crack = survey.shape, counts[reader.encoding.target(values) == CRACK].sum()
        else:
            target = reader.target(example, photo_shape)
            shape, crack = (target.shape[0], target.shape[1]), np.count_nonzero(target == CRACK)
        same_aspect = shape[0] * photo_shape[1] == shape[1] * photo_shape[0]
        if shape != photo_shape and not (example.shrinks and same_aspect):
            return _mismatch(example, shape, photo_shape)
        grey = cv2.cvtColor(preview, cv2.COLOR_RGB2GRAY)
        thumbnail = cv2.resize(grey, (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA)
        return Checked(example, shape, int(crack), thumbnail)


def _mismatch(example: Example, label: tuple[int, int], photo: tuple[int, int]) -> str:
    fix = "Export the label at the photo's size."
    if label == photo[::-1]:
        fix = "Turn the label to match the photo as a viewer shows it, EXIF orientation included."
    return (
        f"{example.files[1]} is {label[1]}x{label[0]}, but {example.photo} is "
        f"{photo[1]}x{photo[0]}. {fix}"
    )
