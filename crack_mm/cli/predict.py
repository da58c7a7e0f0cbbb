"""`crack-mm predict`."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from pathlib import Path
from typing import Any

from crack_mm.cli.measure_flags import add_measure_flags, measuring
from crack_mm.cli.runtime_flags import (
    add_backend_flag,
    add_device_flag,
    add_encoder_flag,
    add_import_flag,
    add_with_flag,
)
from crack_mm.errors import InputError, listing
from crack_mm.io.modules import import_parts
from crack_mm.measurement.assembly import MIN_CONFIDENCE


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", type=Path, nargs="+", metavar="INPUT", help="photos or folders")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the results")
    parser.add_argument(
        "--model",
        metavar="FILE",
        help="`general` (the default), `starter`, or a checkpoint or model file",
    )
    add_with_flag(parser)
    add_encoder_flag(parser)
    add_import_flag(parser)
    parser.add_argument("--tta", action="store_true", help="average over several scales; slower")
    parser.add_argument("--threshold", type=float, help="from 0 to 1 (default: the model's own)")
    parser.add_argument(
        "--min-confidence",
        type=float,
        default=MIN_CONFIDENCE,
        metavar="C",
        help="drop cracks below it; 0 keeps every mark (default: %(default)s)",
    )
    parser.add_argument("--save-maps", action="store_true", help="also write probabilities")
    add_device_flag(parser)
    add_backend_flag(parser)
    add_measure_flags(parser)


def run(args: Namespace) -> None:
    if args.threshold is not None and not 0 < args.threshold < 1:
        raise InputError(f"--threshold is {args.threshold}. Set it between 0 and 1.")
    if not 0 <= args.min_confidence < 1:
        raise InputError(f"--min-confidence is {args.min_confidence}. Set it from 0 to under 1.")
    import_parts(args.modules)

    from crack_mm.report import wording
    from crack_mm.survey.predicting import Request, predict

    flags: dict[str, Any] = vars(args) | dict(measuring=measuring(args))
    summary = predict(Request(**{flag.name: flags[flag.name] for flag in fields(Request)}))
    if summary is None:
        return
    done, cracked = len(summary.rows), sum(bool(row.cracks) for row in summary.rows)
    corrected = sum(row.record.is_corrected for row in summary.rows)
    print(f"{cracked} of {done} images have cracks. The report is {args.out / 'report.html'}")
    if corrected:
        print(f"{corrected} have corrections, which are in force.")
    for line in wording.describe_scales([row.record.scale for row in summary.rows]):
        print(f"Scale: {line}")
    for line in wording.cautions(summary):
        print(line)
    if summary.run.notes:
        print(f"Notes, which are in the report too:\n{listing(summary.run.notes)}")
    if failures := list(summary.run.failures.values()):
        raise InputError(f"{len(failures)} of {done + len(failures)} failed:\n{listing(failures)}")
