"""`crack-mm score`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from crack_mm.catalog.audit import Audit, title
from crack_mm.catalog.benchmarks import recognise_benchmark
from crack_mm.catalog.examples import Settings
from crack_mm.cli.options import add_label_flags, data_settings
from crack_mm.engine.config import data_set_config
from crack_mm.errors import InputError, listing
from crack_mm.evaluation.protocols import PROTOCOLS
from crack_mm.evaluation.saved_maps import Label, labels_in_folder, labels_in_split, score_maps
from crack_mm.evaluation.scorer import MAX_THRESHOLDS, Scorer, describe_scores
from crack_mm.io.files import write_json

WORST = 5
Describe = Callable[[int], dict[str, str]]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("maps", type=Path, help="a folder of 8-bit, 16-bit or .npy maps")
    parser.add_argument(
        "truth", type=Path, metavar="labels", help="a folder of masks, or a data set"
    )
    parser.add_argument("--protocol", choices=PROTOCOLS, default="relaxed")
    parser.add_argument("--tolerance", type=float, metavar="N", help="in pixels (default: 2)")
    parser.add_argument(
        "--grid",
        type=float,
        nargs=3,
        metavar=("FIRST", "LAST", "STEP"),
        help="the thresholds (default: 0.01 0.99 0.01)",
    )
    parser.add_argument(
        "--threshold", type=float, default=0.5, help="the model's own (default: 0.5)"
    )
    parser.add_argument("--split", help="read `labels` as a whole data set, and take this split")
    parser.add_argument("--name", help="the model's name in tables (default: the maps' path)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="all scores, also for each image")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw precision against recall")
    add_label_flags(parser)


def run(args: Namespace) -> None:
    has_own_tolerance = args.tolerance not in (None, PROTOCOLS["boundary"].tolerance)
    if args.protocol == "boundary" and has_own_tolerance:
        raise InputError("boundary matches within 0.0075 x the diagonal. Leave out --tolerance.")
    labels, describe, usual = _find_labels(args)
    if args.tolerance is None and args.protocol != "centreline":
        args.tolerance = usual
    scorer = Scorer(args.protocol, args.tolerance, args.grid and _grid(*args.grid))
    scores = score_maps(args.maps, labels, scorer, args.threshold, bool(args.allow_partial))
    result: dict[str, Any] = {"model": args.name or str(args.maps)}
    result |= describe(scores["images"]) | scores
    ranked = sorted((own["F1_at_ODS"], name) for name, own in result["per_image"].items())
    print(f"{result['dataset']}: {describe_scores(result)}")
    print("Worst images, by F1 at the ODS threshold:")
    print(listing([f"{f1:.4f}  {name}" for f1, name in ranked[:WORST]]))
    if args.json:
        write_json(args.json, result, keep_earlier=True)
    if args.plot:
        from crack_mm.evaluation.plots import plot_precision_recall

        plot_precision_recall([result], args.plot)


def _find_labels(args: Namespace) -> tuple[dict[Path, Label], Describe, float | None]:
    """The labels, what to call so many of them, and a public data set's own tolerance."""
    settings = Settings(**data_settings(args))
    benchmark = recognise_benchmark(args.truth)
    if not benchmark and not args.split:
        labels = labels_in_folder(args.truth, settings)
        return labels, lambda used: dict(dataset=title(str(args.truth), used, len(labels))), None
    audit, split = Audit(args.truth, benchmark, settings), args.split or "test"
    usual = (
        data_set_config(benchmark).get("test_evaluator", {}).get("tolerance") if benchmark else None
    )
    labels = labels_in_split(audit, split)
    return labels, lambda used: dict(dataset=audit.title(split, used), split=split), usual


def _grid(first: float, last: float, step: float) -> list[float]:
    if not (step > 0 and 0 <= (last - first) / step < MAX_THRESHOLDS):
        raise InputError(f"--grid must rise from FIRST to LAST in under {MAX_THRESHOLDS} steps.")
    return np.arange(first, last + step * 1e-6, step).round(10).tolist()
