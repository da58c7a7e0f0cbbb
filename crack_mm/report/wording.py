"""The words and digits that the page, the PDF and the terminal share."""

import math
from collections import Counter
from dataclasses import dataclass

from crack_mm.measurement.classes import CANNOT_TELL
from crack_mm.measurement.crack import Crack
from crack_mm.measurement.scale import ORIGINS, Scale
from crack_mm.report.summary import Summary, has_width

METHOD = (
    "A trained model marked the cracks in each photo. It misses some faint cracks, and takes some "
    "joints, stains and shadows for cracks. A crack counts as reviewed once a person has confirmed "
    "or drawn it, or has checked its whole photo. All other figures are the model's alone.",
    "A crack is one connected line with its branches, and its length is that of them all. A crack "
    "that shows in several photos counts in each.",
    "Widths are read from how dark the photo is across the crack. About nine true widths in ten "
    "lie within the stated uncertainty. A fine crack that is pale or filled reads too narrow.",
    "A crack's class goes by the width that 95% of its length stays under. It is 'cannot tell' "
    "where the photo does not show the width, or where a limit lies within the uncertainty.",
    "Millimetres are only as true as each photo's scale, and assume a flat surface. A photo with "
    "no scale is measured in pixels (px), and is in no total in millimetres.",
    "This report describes the surface. It says nothing of a crack's depth, cause or danger.",
)


@dataclass(frozen=True)
class Heading:
    date: str
    title: str = "Crack report"
    site: str = ""
    author: str = ""

    @property
    def facts(self) -> dict[str, str]:
        facts = {"Site": self.site, "Date": self.date, "Author": self.author}
        return {name: text for name, text in facts.items() if text}


def format_width(crack: Crack, figure: str = "max_width") -> str:
    """To the first digit of its uncertainty, or to the second if the first is a 1."""
    error = crack.max_width_uncertainty if figure == "max_width" else crack.width_uncertainty
    if not has_width(crack) or not error:
        return CANNOT_TELL
    decimals = max(0, -math.floor(math.log10(error / 2)))
    return f"{getattr(crack, figure):.{decimals}f} ± {error:.{decimals}f}"


def describe_scales(scales: list[Scale]) -> list[str]:
    lines = []
    for source, count in Counter(scale.source for scale in scales).items():
        own = [scale for scale in scales if scale.source == source]
        sides = [side for scale in own for side in scale.pixel]
        text = f"{min(sides):.4g} to {max(sides):.4g} mm a pixel, {ORIGINS[source]}"
        lines.append(
            f"{own[0] if len(set(own)) == 1 else text} ({count:,} of {len(scales):,} images)"
        )
    return lines


def cautions(summary: Summary) -> list[str]:
    """What a reader must know of this survey's scales."""
    rows = summary.rows
    found = [summary.classes.advice([row.record.scale for row in rows])]
    unmarked = [r for r in rows if r.entry.measuring.marker_mm and not r.record.scale.marker]
    unmarked = [r for r in unmarked if r.record.scale.source not in ("review", "georeferencing")]
    if unmarked:
        found.append(f"{len(unmarked)} images show no marker, such as {unmarked[0].entry.label}.")
    if unplaced := [r for r in rows if r.entry.place and r.record.scale.source == "none"]:
        found.append(
            f"{len(unplaced)} images are georeferenced in no known unit, and so are in pixels, "
            f"such as {unplaced[0].entry.label}. Give their projection in a .prj file."
        )
    if any(crack.width_source == "mask" for row in rows for crack in row.cracks):
        found.append("Some widths are those of the mask, and too large for fine cracks.")
    return [line for line in found if line]


def settings(summary: Summary) -> dict[str, str]:
    records = [row.record for row in summary.rows]
    return summary.run.about | {
        "Scale": "; ".join(describe_scales([record.scale for record in records])),
        "Back end": "; ".join(sorted({record.backend for record in records})),
    }
