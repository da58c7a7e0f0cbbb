"""`crack-mm report`."""

from argparse import ArgumentParser, Namespace
from datetime import date
from pathlib import Path

from crack_mm.errors import InputError
from crack_mm.io.files import as_text, atomic_path
from crack_mm.report.summary import Summary
from crack_mm.report.wording import Heading
from crack_mm.results.folder import ResultFolder
from crack_mm.survey.summaries import read_summary

SUFFIXES = (".pdf", ".html", ".dxf", ".geojson")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("results", type=Path, metavar="RESULTS", help="the --out of `predict`")
    parser.add_argument("outs", type=Path, nargs="+", metavar="OUT", help=", ".join(SUFFIXES))
    parser.add_argument("--title", default=Heading.title)
    parser.add_argument("--site", default="")
    parser.add_argument("--date", default=date.today().isoformat(), help="default: today")
    parser.add_argument("--author", default="")


def run(args: Namespace) -> None:
    folder = ResultFolder(args.results)
    for out in args.outs:
        if out.suffix.lower() not in SUFFIXES:
            raise InputError(f"{out} has no known suffix. Use {', '.join(SUFFIXES)}.")
        if folder.holds(out):
            raise InputError(f"{out} belongs to the results folder itself. Choose another name.")
    summary = read_summary(folder)
    heading = Heading(*map(as_text, (args.date, args.title, args.site, args.author)))
    for out in args.outs:
        with atomic_path(out.expanduser(), keep_earlier=True) as partial:
            _write(partial, folder, summary, heading)
        print(f"Wrote {out}")
    checked = sum(row.record.is_checked for row in summary.rows)
    print(f"{checked} of {len(summary.rows)} photos are marked as checked.")


def _write(path: Path, folder: ResultFolder, summary: Summary, heading: Heading) -> None:
    """Each library is imported only if it is needed."""
    match path.suffix.lower():
        case ".pdf":
            from crack_mm.report.pdf import write_pdf

            write_pdf(path, folder, summary, heading)
        case ".html":
            from crack_mm.report.html import write_single_page

            write_single_page(path, folder, summary, heading)
        case ".dxf":
            from crack_mm.report.dxf import write_dxf

            write_dxf(path, summary)
        case ".geojson":
            from crack_mm.report.geojson import write_geojson

            write_geojson(path, summary)
