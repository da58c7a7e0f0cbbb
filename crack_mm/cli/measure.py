"""`crack-mm measure`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from crack_mm.cli.measure_flags import add_measure_flags, measuring
from crack_mm.errors import InputError, listing
from crack_mm.io.files import write_json
from crack_mm.measurement.classes import WidthClasses
from crack_mm.measurement.crack import Crack
from crack_mm.report.summary import has_width
from crack_mm.report.table import write_cracks
from crack_mm.report.wording import describe_scales, format_width
from crack_mm.survey.inputs import find_inputs
from crack_mm.survey.masks import measure_masks

MASK_WIDTHS = (
    "The widths are the mask's, which are too large for fine cracks. Add --photos to read them "
    "from the photos."
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("masks", type=Path, nargs="+", metavar="MASK", help="masks or folders")
    parser.add_argument(
        "--photos",
        type=Path,
        action="append",
        metavar="PATH",
        help="the masks' photo or folder of photos, from which the widths are read",
    )
    add_measure_flags(parser)
    parser.add_argument("--crack", action="append", metavar="VALUE", help="the crack's mask value")
    parser.add_argument("--no-widths", action="store_true", help="the masks are only centre lines")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write every crack here")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="the same, for a spreadsheet")


def run(args: Namespace) -> None:
    masks, photos = find_inputs(args.masks), args.photos and find_inputs(args.photos)
    for target in filter(None, (args.json, args.csv)):
        if target.exists() and any(target.samefile(item.path) for item in masks.items):
            raise InputError(f"{target} is one of the masks. Write the results elsewhere.")
    found = measure_masks(
        masks, photos, measuring(args), args.scales, args.crack or (), not args.no_widths
    )
    classes = WidthClasses.for_scales(args.width_classes, found.scales)
    cracks = classes.sort(found.cracks)
    units = sorted({scale.unit for scale in found.scales}) or ["px"]

    lengths = (f"{sum(c.length for c in cracks if c.unit == unit):,.1f} {unit}" for unit in units)
    print(f"{len(cracks)} cracks in {len(found.scales)} masks, {' and '.join(lengths)} in all.")
    if cracks:
        print(listing(list(map(_describe, sorted(cracks, key=lambda c: (c.unit, -c.length))))))
    notes = [f"In the masks, {found.encoding}.", classes.advice(found.scales)]
    notes += [f"Scale: {line}" for line in describe_scales(found.scales)]
    if any(crack.width_source == "mask" for crack in cracks):
        notes.append(MASK_WIDTHS)
    notes.append(listing(masks.notes + (photos.notes if photos else [])))
    print("\n".join(filter(None, notes)))

    if args.json:
        figures = [crack.figures for crack in cracks]
        content = dict(unit=" and ".join(units), cracks=figures, failed=found.failures)
        write_json(args.json, content, keep_earlier=True)
    if args.csv:
        write_cracks(args.csv, cracks, keep_earlier=True)
    if failures := found.failures:
        count = len(failures) + len(found.scales)
        raise InputError(f"{len(failures)} of {count} failed:\n{listing(failures)}")


def _describe(crack: Crack) -> str:
    text = f"{crack.image}, crack {crack.crack}: {crack.length:,.1f} {crack.unit} long"
    if has_width(crack):
        return f"{text}, {format_width(crack, 'mean_width')} wide (at most {crack.max_width:g})"
    return f"{text}, width unresolved" if crack.unresolved else text
