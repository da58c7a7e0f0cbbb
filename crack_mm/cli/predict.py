"""`crack-mm predict`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from crack_mm.cli.measure_flags import add_measure_flags, measuring
from crack_mm.cli.runtime_flags import add_backend_flag, add_device_flag, add_encoder_flag
from crack_mm.errors import InputError, listing
from crack_mm.measurement.assembly import MIN_CONFIDENCE


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", type=Path, nargs="+", metavar="INPUT", help="photos or folders")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the results")
    parser.add_argument(
        "--model",
        metavar="FILE",
        help="`general` (the default), `starter`, or a checkpoint or model file",
    )
    add_encoder_flag(parser)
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

    from crack_mm.survey.predicting import predict

    names = (
        "model",
        "device",
        "backend",
        "tta",
        "threshold",
        "save_maps",
        "min_confidence",
        "encoder",
    )
    options = {name: getattr(args, name) for name in names}
    summary = predict(args.inputs, args.out, measuring(args), **options)
    if summary is None:
        return
    done, failures = len(summary.images), list(summary.failures.values())
    print(
        f"{summary.cracked} of {done} images have cracks. The report is {args.out / 'report.html'}"
    )
    if failures:
        raise InputError(f"{len(failures)} of {done + len(failures)} failed:\n{listing(failures)}")
