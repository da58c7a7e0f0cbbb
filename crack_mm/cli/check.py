"""`crack-mm check`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from crack_mm.catalog.audit import Audit, Checked
from crack_mm.catalog.benchmarks import BENCHMARKS, recognise_benchmark
from crack_mm.catalog.examples import Settings
from crack_mm.catalog.report import build_report, describe_report
from crack_mm.cli.options import add_data_flags, data_settings
from crack_mm.engine.config import data_set_key
from crack_mm.errors import InputError
from crack_mm.io.files import write_json
from crack_mm.io.images import write_image
from crack_mm.io.photos import read_preview
from crack_mm.progress import map_all_files
from crack_mm.report.overlays import contact_sheet, label_tile

SHEET = Path("work_dirs/check.png")
TILES = 24
TILE_SIDE = 320
_BY_KEY = {data_set_key(name): name for name in BENCHMARKS} | {"custom": None}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data_root", nargs="?", metavar="root", help="the data set's folder")
    parser.add_argument(
        "--dataset", type=data_set_key, choices=_BY_KEY, help="default: told from the folders"
    )
    add_data_flags(parser)
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the whole report here")
    parser.add_argument(
        "--sheet",
        type=Path,
        default=SHEET,
        metavar="FILE",
        help="the contact sheet (default: %(default)s)",
    )


def run(args: Namespace) -> None:
    settings = data_settings(args)
    if "data_root" not in settings:
        raise InputError("Give the data set's folder, or both --images and --masks.")
    root = Path(settings.pop("data_root"))
    if args.dataset:
        benchmark = _BY_KEY[args.dataset]
    else:
        benchmark = None if args.images or args.labels else recognise_benchmark(root)
    audit = Audit(root, benchmark, Settings(**settings))
    report = build_report(audit)
    print(describe_report(report))
    if args.json:
        write_json(args.json, report, keep_earlier=True)
    if report["pairs"]:
        write_image(args.sheet, _draw_sheet(audit), keep_earlier=args.sheet != SHEET)
        print(f"Labels drawn over their photos: {args.sheet}")
    by_kind = (audit.faults(split).values() for split in audit.catalog.splits)
    if faults := sum(len(kind) for kinds in by_kind for kind in kinds):
        hint = f" If this is not {benchmark}, add --dataset custom." if benchmark else ""
        raise InputError(f"{faults} of the findings above would stop training or testing.{hint}")


def _draw_sheet(audit: Audit) -> np.ndarray:
    """Evenly spaced examples of every split."""

    def draw(entry: tuple[str, Checked]) -> np.ndarray:
        split, item = entry
        photo, _ = read_preview(item.example.photo, TILE_SIDE)
        target = audit.reader.target(item.example, item.shape)
        return label_tile(photo, target, f"{split}: {item.example.photo.name}", TILE_SIDE)

    each = TILES // len(audit.catalog.splits)
    shown = []
    for split in map(audit.split, audit.catalog.splits):
        spaced = split.checked[:: max(1, len(split.checked) // each)][:each]
        shown += [(split.name, item) for item in spaced]
    return contact_sheet(map_all_files(draw, shown, "Drawing"))
