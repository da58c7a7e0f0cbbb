"""The description of a data set that every layout is read into."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from crack_mm.errors import InputError
from crack_mm.io.drawings import LINE_WIDTH, Drawing, ShapeClasses
from crack_mm.io.encoding import MaskEncoding
from crack_mm.io.masks import brightness, read_mask_values
from crack_mm.ops import IGNORE
from crack_mm.ops.geometry import resize_nearest


@dataclass(frozen=True)
class Example:
    """A photo with its label.

    Attributes:
        label: A mask file, a drawing, or None for a photo that is known to be crack-free.
        region: A mask that is white where pixels count.
        shrinks: Whether a larger photo is brought to its label's size.
        corrected_at: Rows and columns at which a person has corrected a model.
    """

    photo: Path
    label: Path | Drawing | None
    region: Path | None = None
    shrinks: bool = False
    corrected_at: tuple[tuple[int, int], ...] = ()

    @property
    def files(self) -> list[Path]:
        label = self.label.source if isinstance(self.label, Drawing) else self.label
        return [path for path in (self.photo, label, self.region) if path]


@dataclass
class Split:
    """The pairs of one split.

    Attributes:
        unpaired: A message for each file that lacks its partner.
        unreadable: A message for each annotation file that could not be parsed.
        expected: How many pairs a public data set has here.
    """

    examples: list[Example] = field(default_factory=list)
    unpaired: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    expected: int | None = None


@dataclass
class Catalog:
    """A data set's splits by name, the classes that it declares, and what its mask values mean."""

    name: str
    splits: dict[str, Split]
    class_names: Sequence[str] = ()
    legend: dict[int, str] = field(default_factory=dict)
    may_lack_cracks: bool = False

    @property
    def examples(self) -> list[Example]:
        return [example for split in self.splits.values() for example in split.examples]


@dataclass(frozen=True)
class Settings:
    """What users may say about their data; `docs/own-data.md` describes each setting."""

    images: str | None = None
    labels: str | None = None
    crack: Sequence[int | str] = ()
    ignore: Sequence[int | str] = ()
    line_width: int = LINE_WIDTH
    unlabelled_is_crack_free: bool = False
    expects_no_cracks: bool = False
    holdout: float = 0.0
    holdout_seed: int = 0
    group: str | None = None
    allow_partial: bool = False

    def __post_init__(self) -> None:
        for name in ("crack", "ignore"):
            value = getattr(self, name)
            object.__setattr__(
                self, name, (value,) if isinstance(value, int | str) else tuple(value)
            )
        if not 0 <= self.holdout < 1:
            raise InputError(f"`holdout` is {self.holdout}. Give a fraction, such as 0.2.")


@dataclass(frozen=True)
class LabelReader:
    """Turns any example of one data set into a target."""

    encoding: MaskEncoding = field(default_factory=MaskEncoding)
    classes: ShapeClasses | None = None

    def __str__(self) -> str:
        return str(self.classes or self.encoding)

    def target(self, example: Example, photo_shape: tuple[int, int]) -> np.ndarray:
        if example.label is None:
            return np.zeros(photo_shape, np.uint8)
        if isinstance(example.label, Drawing):
            return (self.classes or ShapeClasses()).target(example.label, photo_shape)
        target = self.encoding.read(example.label)
        if example.region:
            region = brightness(read_mask_values(example.region))
            target[~resize_nearest(region > region.max() / 2, target.shape)] = IGNORE
        return target
