"""A survey's figures, as every report gives them. Millimetres and pixels are never added."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from crack_mm.measurement.classes import CANNOT_TELL, WidthClasses
from crack_mm.measurement.crack import Crack
from crack_mm.report.overlays import MARKED, Colour
from crack_mm.results.records import Record
from crack_mm.results.run import Entry, Run

# From the finest class to the widest. Colour-blind readers can tell these apart.
RAMP: list[Colour] = [(86, 180, 233), (0, 190, 140), (240, 228, 66), (255, 150, 0), (255, 40, 20)]
UNTOLD: Colour = (214, 140, 255)

BANDS = 8  # At most, where the user gave no classes.


@dataclass(frozen=True)
class Row:
    """A photo. Its `cracks` have their class and the photo's name."""

    number: int
    entry: Entry
    record: Record
    cracks: list[Crack]

    @property
    def length(self) -> float:
        return sum(crack.length for crack in self.cracks)

    @property
    def widest(self) -> Crack | None:
        return max(filter(has_width, self.cracks), key=_max_width, default=None)

    @property
    def verdict(self) -> str:
        return "cracked" if self.cracks else "no crack" if self.record.area else "no data"

    @property
    def state(self) -> str:
        if self.record.is_checked:
            return "checked"
        return "corrected by hand" if self.record.is_corrected else "not reviewed"


@dataclass
class Totals:
    """Of photos in one unit. `over` are the cracks in the widest class, the widest first."""

    photos: int = 0
    cracked: int = 0
    cracks: int = 0
    length: float = 0
    reviewed_length: float = 0
    widest: tuple[Row, Crack] | None = None
    over: list[tuple[Row, Crack]] = field(default_factory=list)


@dataclass(frozen=True)
class Band:
    """Cracks of like width. `is_blind` if it has none, but some photos could not show them."""

    name: str
    cracks: int
    length: int
    colour: Colour
    is_blind: bool = False


class Summary:
    def __init__(self, run: Run, records: dict[Entry, Record]) -> None:
        self.run = run
        self.rows = [Row(n, entry, records[entry], []) for n, entry in enumerate(records)]
        self._sort_all()

    def update(self, number: int, record: Record) -> Row:
        """The first scale in a survey turns the limits from pixels to millimetres."""
        earlier = self.rows[number]
        self.rows[number] = self._sorted(number, earlier.entry, record)
        if record.scale.unit != earlier.record.scale.unit:
            self._sort_all()
        return self.rows[number]

    def _sort_all(self) -> None:
        scales = [row.record.scale for row in self.rows]
        self.classes = WidthClasses.for_scales(self.run.width_classes, scales)
        self.rows = [self._sorted(row.number, row.entry, row.record) for row in self.rows]

    def _sorted(self, number: int, entry: Entry, record: Record) -> Row:
        return Row(number, entry, record, self.classes.sort(record.cracks, entry.label))

    @property
    def limit(self) -> str | None:
        """The name of the widest class."""
        return self.classes.names[-1] if self.classes.limits else None

    @property
    def colours(self) -> dict[str | None, Colour]:
        places = np.linspace(0, len(RAMP) - 1, len(self.classes.names))
        channels = [np.interp(places, range(len(RAMP)), own) for own in zip(*RAMP, strict=True)]
        ramp = [(int(r), int(g), int(b)) for r, g, b in zip(*channels, strict=True)]
        named: dict[str | None, Colour] = dict(zip(self.classes.names, ramp, strict=True))
        return named | {CANNOT_TELL: UNTOLD, None: MARKED}

    def totals(self, rows: Iterable[Row] | None = None) -> dict[str, Totals]:
        """By unit."""
        found: dict[str, Totals] = defaultdict(Totals)
        limit = self.limit
        for row in self.rows if rows is None else rows:
            totals, widest = found[row.record.scale.unit], row.widest
            totals.photos += 1
            totals.cracked += bool(row.cracks)
            totals.cracks += len(row.cracks)
            totals.length += row.length
            totals.reviewed_length += sum(crack.length for crack in row.cracks if crack.reviewed)
            totals.over += [(row, c) for c in row.cracks if limit and c.width_class == limit]
            if widest and (not totals.widest or _max_width(widest) > _max_width(totals.widest[1])):
                totals.widest = row, widest
        for totals in found.values():
            totals.over.sort(key=lambda pair: -_max_width(pair[1]))
        return dict(sorted(found.items()))

    def by_folder(self) -> list[tuple[str, str, Totals]]:
        """Each folder's name, unit and totals, or nothing if there is only one folder."""
        folders = defaultdict(list)
        for row in self.rows:
            folders[posixpath.dirname(row.entry.label)].append(row)
        return [
            (name, unit, totals)
            for name in sorted(folders)
            for unit, totals in self.totals(folders[name]).items()
            if len(folders) > 1
        ]

    def bands(self, unit: str) -> list[Band]:
        """By the user's classes, or else by round widths. Their lengths add up to the total."""
        rows = [row for row in self.rows if row.record.scale.unit == unit]
        cracks = [crack for row in rows for crack in row.cracks]
        if self.classes.limits and self.classes.unit == unit:
            names, found = self.classes.names, [crack.width_class for crack in cracks]
            fine = {limit for row in rows for limit in self.classes.too_fine(row.record.scale)}
            blind = names[: len(fine)]
        else:
            (names, found), blind = _round_bands(cracks), []
        members: dict[str | None, list[float]] = {name: [] for name in [*names, CANNOT_TELL]}
        for name, crack in zip(found, cracks, strict=True):
            members[name].append(crack.length)
        lengths, colours = _whole_numbers([sum(own) for own in members.values()]), self.colours
        return [
            Band(str(name), len(own), length, colours.get(name, RAMP[0]), name in blind and not own)
            for (name, own), length in zip(members.items(), lengths, strict=True)
            if own or name != CANNOT_TELL
        ]


def has_width(crack: Crack) -> bool:
    return crack.unresolved is False


def _max_width(crack: Crack) -> float:
    return crack.max_width or 0


def _round_bands(cracks: list[Crack]) -> tuple[list[str], list[str | None]]:
    """The bands' names, and that of each crack."""
    widths = [crack.p95_width or 0 for crack in cracks if has_width(crack)]
    if not any(widths):
        return [], [CANNOT_TELL] * len(cracks)
    least = 1.001 * max(widths) / BANDS
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(least))
    step = steps[steps >= least][0]
    names = [
        f"{n * step:g} to {(n + 1) * step:g}" for n in range(int(max(widths) / step + 1e-9) + 1)
    ]
    return names, [
        names[int((crack.p95_width or 0) / step + 1e-9)] if has_width(crack) else CANNOT_TELL
        for crack in cracks
    ]


def _whole_numbers(parts: list[float]) -> list[int]:
    """Each within 1 of its part, and together the rounded sum."""
    return np.diff(np.rint(np.cumsum([0, *parts]))).astype(int).tolist()
