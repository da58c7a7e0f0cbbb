"""`crack-mm measure`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from crack_mm.cli.measure_flags import add_measure_flags, measuring
from crack_mm.errors import InputError, listing
from crack_mm.io.files import write_json
from crack_mm.measurement.cracks import WIDTHS
from crack_mm.report.table import write_table
from crack_mm.survey.folder import find_items
from crack_mm.survey.masks import measure_masks

PRINTED = 20


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("masks", type=Path, nargs="+", metavar="MASK", help="masks or folders")
    add_measure_flags(parser)
    parser.add_argument("--crack", action="append", metavar="VALUE", help="the crack's mask value")
    parser.add_argument("--no-widths", action="store_true", help="the masks are only centre lines")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write every crack here")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="the same, for a spreadsheet")


def run(args: Namespace) -> None:
    items = find_items(args.masks)
    for target in filter(None, (args.json, args.csv)):
        if target.exists() and any(target.samefile(item.path) for item in items):
            raise InputError(f"{target} is one of the masks. Write the results elsewhere.")
    unit, found, failures = measure_masks(
        items, measuring(args), args.crack or (), not args.no_widths
    )
    cracks = [dict(image=image, **crack) for image, own in found.items() for crack in own]
    length = sum(crack["length"] for crack in cracks)
    print(f"{len(cracks)} cracks in {len(found)} masks, {length:,.1f} {unit} in all.")
    if cracks:
        print(listing([_describe(c) for c in sorted(cracks, key=lambda c: -c["length"])], PRINTED))
    if args.json:
        write_json(args.json, dict(unit=unit, cracks=cracks, failed=failures))
    if args.csv:
        with write_table(args.csv) as add_rows:
            for image, own in found.items():
                add_rows(image, own)
    if failures:
        raise InputError(f"{len(failures)} of {len(items)} failed:\n{listing(failures)}")


def _describe(crack: dict[str, Any]) -> str:
    text = f"{crack['image']}, crack {crack['crack']}: {crack['length']:,.1f} {crack['unit']} long"
    if crack["mean_width"] is None:
        return text
    mean, _, most = (crack[name] for name in WIDTHS)
    return f"{text}, {mean:.3g} wide (at most {most:.3g}){', unresolved' * crack['unresolved']}"
