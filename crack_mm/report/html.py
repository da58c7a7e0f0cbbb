"""The report as a page: in a results folder, from the review server, or as one file."""

import base64
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from crack_mm.io.files import write_text
from crack_mm.report import wording
from crack_mm.report.overlays import PREVIEW_SIDE, Colour
from crack_mm.report.pictures import small_jpegs
from crack_mm.report.summary import Row, Summary
from crack_mm.report.wording import Heading, format_width
from crack_mm.results import stored
from crack_mm.results.folder import PAGE, ResultFolder
from crack_mm.results.run import to_url

SCRIPTS = ("tables.js", "stage.js", "viewer.js", "review.js", "printing.js", "report.js")
STYLES = "report.css"
MARKS = "marks.js"  # Every centre line. It loads after the page is usable.

SHOWN_BY_BROWSERS = (".jpg", ".jpeg", ".png")
CRACK_COLUMNS = (
    *("crack", "length", "mean_width", "max_width", "width_uncertainty", "max_width_uncertainty"),
    "unresolved",
    *("width_class", "pattern", "confidence", "reviewed", "x", "y", "widest_x", "widest_y"),
)


def asset(name: str) -> str:
    return (files("crack_mm.report") / PAGE / name).read_text("utf-8")


def write_page(folder: ResultFolder, summary: Summary) -> None:
    for name in (*SCRIPTS, STYLES):
        write_text(folder.root / PAGE / name, asset(name))
    write_text(folder.root / PAGE / MARKS, marks_script(summary))
    photos = [describe(folder, row) | _original(row) for row in summary.rows]
    write_text(folder.root / "report.html", render_page(summary, photos, "folder"))


def write_single_page(path: Path, folder: ResultFolder, summary: Summary, heading: Heading) -> None:
    """It holds the photos that have cracks, and no path of this machine."""
    pictures = small_jpegs(folder, [row for row in summary.rows if row.cracks], PREVIEW_SIDE)
    photos = [describe(folder, row) | dict(preview=None) for row in summary.rows]
    for number, jpeg in pictures.items():
        photos[number]["preview"] = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
    path.write_text(render_page(summary, photos, "single", heading), encoding="utf-8")


def render_page(
    summary: Summary, photos: list[dict[str, Any]], mode: str, heading: Heading | None = None
) -> str:
    """`mode` is `folder`, `single` or `review`."""
    index = dict(mode=mode, photos=photos, crackColumns=CRACK_COLUMNS, **legend(summary))
    inlined = {}
    if mode == "single":
        inlined = {name: Markup(asset(name)) for name in (*SCRIPTS, STYLES)}
        inlined[MARKS] = Markup(marks_script(summary))
    return _TEMPLATES.get_template("report.html.jinja").render(
        summary=summary,
        heading=heading or Heading(summary.run.date),
        mode=mode,
        index=Markup(stored.encode(index).decode().replace("<", "\\u003c")),
        scripts=(*SCRIPTS, MARKS),
        inlined=inlined,
    )


def render_overview(summary: Summary) -> str:
    return _TEMPLATES.get_template("overview.html.jinja").render(summary=summary)


def legend(summary: Summary) -> dict[str, Any]:
    colours = {name or "": _css(colour) for name, colour in summary.colours.items()}
    return dict(classes=summary.classes.names, classUnit=summary.classes.unit, colours=colours)


def describe(folder: ResultFolder, row: Row) -> dict[str, Any]:
    """What the page's script knows of a photo, but for its lines."""
    record = row.record
    return dict(
        label=row.entry.label,
        preview=to_url(folder.path("previews", row.entry).relative_to(folder.root)),
        height=record.shape[0],
        width=record.shape[1],
        unit=record.scale.unit,
        scale=str(record.scale),
        pixel=record.scale.pixel[0],
        inPerspective=bool(record.scale.marker),
        verdict=row.verdict,
        state=row.state,
        revision=record.edits,
        undoes=record.undoes,
        leftOut=record.left_out,
        cracks=[[getattr(crack, name) for name in CRACK_COLUMNS] for crack in row.cracks],
    )


def lines_of(row: Row) -> list:
    return [crack.lines for crack in row.cracks]


def marks_script(summary: Summary) -> str:
    return f"receiveMarks({stored.encode(list(map(lines_of, summary.rows))).decode()});\n"


def _original(row: Row) -> dict[str, str]:
    """A link to the photo itself, which the viewer tries when the preview is too coarse."""
    entry = row.entry
    is_shown = len(entry.paths) > 1 and entry.paths[1].lower().endswith(SHOWN_BY_BROWSERS)
    is_finer = max(row.record.shape) > PREVIEW_SIDE and not entry.is_missing and not entry.place
    return dict(original=entry.paths[1]) if is_shown and is_finer else {}


def _css(colour: Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("crack_mm.report", PAGE),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(width=format_width, css=_css, whole="{:,.0f}".format)
_TEMPLATES.globals.update(wording=wording)
