"""`crack-mm marker`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from crack_mm.cli.measure_flags import positive_number
from crack_mm.errors import InputError
from crack_mm.io.files import atomic_path
from crack_mm.measurement.markers import MARKERS
from crack_mm.report.marker_sheet import write_marker_sheet

SIDES = (5, 2000)  # In mm.


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="OUT.pdf")
    parser.add_argument(
        "--marker-mm",
        type=positive_number,
        default=50,
        metavar="SIDE",
        help="the side of the black square (default: %(default)s)",
    )
    parser.add_argument("--id", type=int, default=0, help=f"which of the {MARKERS} markers, from 0")


def run(args: Namespace) -> None:
    if args.out.suffix.lower() != ".pdf":
        raise InputError(f"{args.out} is not a .pdf file, which alone prints at its true size.")
    if not SIDES[0] <= args.marker_mm <= SIDES[1] or args.id not in range(MARKERS):
        raise InputError(
            f"Give a side of {SIDES[0]} to {SIDES[1]} mm, and an --id under {MARKERS}."
        )
    with atomic_path(args.out, keep_earlier=True) as partial:
        write_marker_sheet(partial, args.marker_mm, args.id)
    print(f"Print {args.out} at 100%, and give `predict` the flag --marker-mm {args.marker_mm:g}")
