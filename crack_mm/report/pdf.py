"""The report for a client."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from reportlab import rl_config
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import (
    Flowable,
    KeepTogether,
    PageBreak,
    Paragraph,
    SimpleDocTemplate,
    Table,
)

from crack_mm.measurement.classes import CANNOT_TELL
from crack_mm.measurement.crack import Crack
from crack_mm.report import wording
from crack_mm.report.fonts import BOLD, REGULAR, markup, register_fonts
from crack_mm.report.pictures import small_jpegs
from crack_mm.report.plates import Plate, pdf_colour
from crack_mm.report.summary import Row, Summary, Totals
from crack_mm.report.wording import Heading, format_width
from crack_mm.results.folder import ResultFolder

MARGIN, WIDTH = 42, A4[0] - 96  # In points.
PICTURE_SIDE = 1400
ROWS_IN_A_TABLE = 200  # ReportLab lays a table out anew for each page that it runs over.
CRACK_COLUMNS = ("Crack", "Length", "Mean width", "Widest", "Class", "Pattern", "Reviewed")

TEXT = ParagraphStyle("text", fontName=REGULAR, fontSize=9, leading=13, spaceAfter=5)
CELL = ParagraphStyle("cell", TEXT, fontSize=7.5, leading=9)
TITLE = ParagraphStyle("title", fontName=BOLD, fontSize=20, leading=25, spaceAfter=10)
SECTION = ParagraphStyle("section", TITLE, fontSize=13, leading=17, spaceBefore=14, spaceAfter=5)
CAPTION = ParagraphStyle("caption", SECTION, fontSize=9.5, leading=12, spaceAfter=2)
GRID = [
    ("FONT", (0, 0), (-1, -1), REGULAR, 7.5, 9),
    ("FONT", (0, 0), (-1, 0), BOLD, 7.5, 9),
    ("LINEBELOW", (0, 0), (-1, -1), 0.25, "#b8c0c8"),
    ("VALIGN", (0, 0), (-1, -1), "TOP"),
    ("TOPPADDING", (0, 0), (-1, -1), 2),
    ("BOTTOMPADDING", (0, 0), (-1, -1), 2),
]


def write_pdf(path: Path, folder: ResultFolder, summary: Summary, heading: Heading) -> None:
    register_fonts()
    rl_config.useA85 = False  # It would make every picture a quarter larger, and slowly.
    cracked, colours = [row for row in summary.rows if row.cracks], summary.colours

    def footer(canvas: Any, document: Any) -> None:
        canvas.setFont(REGULAR, 7.5)
        canvas.drawRightString(A4[0] - MARGIN, 24, f"Page {document.page}")

    with TemporaryDirectory() as scratch:
        pictures = {}
        for number, jpeg in small_jpegs(folder, cracked, PICTURE_SIDE).items():
            pictures[number] = Path(scratch, f"{number}.jpg")
            pictures[number].write_bytes(jpeg)
        story = [*_summary(summary, heading), *_method(summary)]
        if cracked:
            story += [PageBreak(), _text("Photos with cracks", SECTION), _legend(summary)]
        for row in cracked:
            story += _photo(row, Plate(row, pictures.get(row.number), colours))
        story += _others(summary)
        margins = {f"{side}Margin": MARGIN for side in ("left", "right", "top", "bottom")}
        about = dict(title=heading.title, author=heading.author, creator="crack_mm")
        document = SimpleDocTemplate(str(path), pagesize=A4, **margins, **about)
        document.build(story, onFirstPage=footer, onLaterPages=footer)


def _text(text: str, style: ParagraphStyle = TEXT) -> Paragraph:
    return Paragraph(markup(text), style)


def _tables(head: Sequence[str], rows: list[list], first: float | None = None) -> list[Table]:
    """`first` is the first column's share of the width. A cell with users' text is a paragraph."""
    first = first or 1 / len(head)
    widths = [WIDTH * first] + [WIDTH * (1 - first) / (len(head) - 1)] * (len(head) - 1)
    parts = (
        rows[start : start + ROWS_IN_A_TABLE] for start in range(0, len(rows), ROWS_IN_A_TABLE)
    )
    return [
        Table([head, *part], widths, style=GRID, repeatRows=1, spaceBefore=4, spaceAfter=6)
        for part in parts
    ]


def _summary(summary: Summary, heading: Heading) -> Iterator[Flowable]:
    yield _text(heading.title, TITLE)
    yield from (_text(f"{name}: {text}") for name, text in heading.facts.items())
    yield _text("Summary", SECTION)
    rows, checked = summary.rows, sum(row.record.is_checked for row in summary.rows)
    cracked = sum(bool(row.cracks) for row in rows)
    yield _text(
        f"{cracked:,} of {len(rows):,} photos show cracks. A person has checked {checked:,}."
    )
    if summary.run.failures:
        yield _text(
            f"{len(summary.run.failures):,} more could not be read. The last page names them."
        )
    yield from map(_text, wording.cautions(summary))
    for unit, totals in summary.totals().items():
        if totals.cracks:
            yield from _totals(summary, unit, totals)
    folders = [
        [
            _text(name or "(top folder)", CELL),
            own.photos,
            own.cracks,
            f"{own.length:,.0f} {unit}",
            len(own.over),
        ]
        for name, unit, own in summary.by_folder()
    ]
    if folders:
        yield _text("By folder", CAPTION)
        head = ["Folder", "Photos", "Cracks", "Length"]
        if summary.limit:
            head.append("Over the limit")
        yield from _tables(head, [cells[: len(head)] for cells in folders], 0.4)


def _totals(summary: Summary, unit: str, totals: Totals) -> Iterator[Flowable]:
    yield _text(f"Photos {'with a scale' if unit == 'mm' else 'with no scale, in pixels'}", CAPTION)
    yield _text(
        f"{totals.cracks:,} cracks are {totals.length:,.0f} {unit} long in all. Of that, "
        f"{totals.reviewed_length:,.0f} {unit} is reviewed."
    )
    if totals.widest:
        crack = totals.widest[1]
        yield _text(
            f"The widest place is {format_width(crack)} {unit}, on crack {crack.crack} of "
            f"{crack.image}{'' if crack.reviewed else ', which is not reviewed'}."
        )
    bands = [
        [band.name, *([CANNOT_TELL] * 2 if band.is_blind else [band.cracks, f"{band.length:,}"])]
        for band in summary.bands(unit)
    ]
    total = ["All", totals.cracks, f"{totals.length:,.0f}"]
    yield from _tables((f"Width ({unit})", "Cracks", f"Length ({unit})"), [*bands, total])
    if totals.over:
        yield _text(f"Cracks over the limit ({unit}): {summary.limit}", CAPTION)
        over = [
            [_text(crack.image, CELL), *(_cells(crack)[column] for column in (0, 1, 3, 6))]
            for _, crack in totals.over
        ]
        yield from _tables(("Photo", "Crack", "Length", "Widest", "Reviewed"), over, 0.4)


def _method(summary: Summary) -> Iterator[Flowable]:
    yield _text("Method and limits", SECTION)
    yield from map(_text, wording.METHOD)
    rows = [[name, _text(text, CELL)] for name, text in wording.settings(summary).items()]
    yield from _tables(("Setting", "Value"), rows, 0.25)


def _legend(summary: Summary) -> Paragraph:
    names = [*summary.classes.names, CANNOT_TELL] if summary.limit else []
    colours = {name: pdf_colour(summary.colours[name]).hexval() for name in names}
    keys = [f'<font color="{colour}">■</font>&nbsp;{name}' for name, colour in colours.items()]
    classes = f" Colours give the width in {summary.classes.unit}: {', '.join(keys)}." * bool(keys)
    return Paragraph(
        f"Each photo is on the left, and again with its marks on the right.{classes}", TEXT
    )


def _photo(row: Row, plate: Plate) -> list[Flowable]:
    scale, exif = row.record.scale, row.entry.exif
    facts = [f"{row.state.capitalize()}. {row.length:,.0f} {scale.unit} of crack. Scale: {scale}."]
    facts += [f"Taken {exif.time[:16].replace('T', ' ')}."] if exif.time else []
    caption = [_text(row.entry.label, CAPTION), _text(" ".join(facts), CELL)]
    return [KeepTogether([*caption, plate]), *_tables(CRACK_COLUMNS, list(map(_cells, row.cracks)))]


def _cells(crack: Crack) -> list:
    widths = (format_width(crack, figure) for figure in ("mean_width", "max_width"))
    mean, most = (text if text == CANNOT_TELL else f"{text} {crack.unit}" for text in widths)
    length, reviewed = f"{crack.length:,.0f} {crack.unit}", "yes" if crack.reviewed else "no"
    return [crack.crack, length, mean, most, crack.width_class or "", crack.pattern, reviewed]


def _others(summary: Summary) -> Iterator[Flowable]:
    if sound := [row for row in summary.rows if not row.cracks]:
        yield _text("Photos without cracks", SECTION)
        rows = [[_text(row.entry.label, CELL), row.verdict, row.state] for row in sound]
        yield from _tables(("Photo", "Verdict", "Review"), rows, 0.6)
    if lines := [*summary.run.failures.values(), *summary.run.notes]:
        yield _text("Files that were not read, and notes", SECTION)
        yield from map(_text, lines)
