"""`crack-mm table`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from crack_mm.errors import InputError
from crack_mm.evaluation.formats import FORMATS
from crack_mm.evaluation.tables import (
    SCORES,
    USUAL_SCORES,
    matrix_table,
    read_results,
    results_table,
)
from crack_mm.io.files import write_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("results", type=Path, nargs="+", help="result files, or folders of them")
    parser.add_argument("--scores", nargs="+", choices=SCORES, default=USUAL_SCORES)
    parser.add_argument(
        "--matrix", action="store_true", help="training sets by test sets, for the first score"
    )
    parser.add_argument("--format", choices=FORMATS, help="default: the suffix of --out, or md")
    parser.add_argument("--out", type=Path, metavar="FILE", help="write here instead of printing")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw precision against recall")


def run(args: Namespace) -> None:
    kind = args.format or (args.out.suffix[1:].lower() if args.out else "md")
    if kind not in FORMATS:
        raise InputError(f"Give {args.out} the suffix .md, .csv or .tex, or add --format.")
    results = read_results(args.results)
    table = (
        matrix_table(results, args.scores[0])
        if args.matrix
        else results_table(results, args.scores)
    )
    if args.plot:
        from crack_mm.evaluation.plots import plot_precision_recall

        plot_precision_recall(results, args.plot)
    if args.out:
        write_text(args.out, FORMATS[kind](table), keep_earlier=True)
    else:
        print(FORMATS[kind](table), end="")
