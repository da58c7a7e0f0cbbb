"""The report: one page with no scripts, which links the overlays beside it."""

import os
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
import numpy as np

from crack_mm.io.files import write_text
from crack_mm.measurement.cracks import RESOLVED_WIDTH

# A browser lays out no closed group, and fetches none of its pictures.
IMAGES_IN_A_GROUP = 48
CRACKS_LISTED = 5
BINS = 24


@dataclass
class Totals:
    """Of the cracks in one unit. The counters hold lengths."""

    cracks: int = 0
    length: float = 0
    widest: float | None = None
    unresolved: float = 0
    by_width: Counter = field(default_factory=Counter)
    by_class: Counter = field(default_factory=Counter)

    def add(self, crack: dict[str, Any]) -> None:
        self.cracks += 1
        self.length += crack["length"]
        self.by_class[crack["width_class"]] += crack["length"]
        if crack["unresolved"]:
            self.unresolved += crack["length"]
        elif crack["mean_width"] is not None:
            self.widest = max(self.widest or 0, crack["max_width"])
            self.by_width[float(f"{crack['mean_width']:.3g}")] += crack["length"]

    def histogram(self) -> list[tuple[float, float, float]]:
        """The limits of each bar, at round numbers, and its length of crack."""
        if not self.by_width:
            return []
        least = max(self.by_width) / BINS
        step = min(s for f in (1, 2, 5, 10) if (s := f * 10 ** np.floor(np.log10(least))) >= least)
        bars = np.floor(np.array(list(self.by_width)) / step + 1e-9).astype(int)
        lengths = np.bincount(bars, list(self.by_width.values()))
        return [(i * step, (i + 1) * step, length) for i, length in enumerate(lengths.tolist())]


@dataclass
class Summary:
    """What the report shows. It keeps a few lines of each image, however many cracks it has."""

    settings: dict[str, str]
    class_names: list[str]
    images: list[dict[str, Any]] = field(default_factory=list)
    totals: dict[str, Totals] = field(default_factory=lambda: defaultdict(Totals))
    failures: dict[str, str] = field(default_factory=dict)
    backends: set[str] = field(default_factory=set)

    def add(self, label: str, record: dict[str, Any]) -> None:
        self.backends.add(record.get("backend", "not recorded"))
        cracks = record["cracks"]
        for crack in cracks:
            self.totals[record["unit"]].add(crack)
        length = sum(crack["length"] for crack in cracks)
        shown = dict(label=label, count=len(cracks), length=length, cracks=cracks[:CRACKS_LISTED])
        edited = record["mask_digest"] != record["predicted_digest"]
        self.images.append(
            {k: record[k] for k in ("files", "share", "unit")} | shown | dict(edited=edited)
        )

    @property
    def cracked(self) -> int:
        return sum(image["count"] > 0 for image in self.images)


def write_report(path: Path, summary: Summary) -> None:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("crack_mm.report", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(url=lambda name: quote(os.fsencode(name)), size=format_size)
    ranked = sorted(summary.images, key=lambda image: (not image["count"], -image["share"]))
    page = pages.get_template("report.html.jinja").render(
        summary=summary, ranked=ranked, group=IMAGES_IN_A_GROUP, resolved=RESOLVED_WIDTH
    )
    write_text(path, page)


def format_size(value: float) -> str:
    """Three figures, or whole numbers from 100."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:.3g}"
