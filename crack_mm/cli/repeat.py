"""`crack-mm repeat`."""

from argparse import ArgumentParser, Namespace

from crack_mm.cli.options import add_config_flags, config_options, data_settings
from crack_mm.engine.config import load_config
from crack_mm.engine.resolve import Flags, resolve
from crack_mm.engine.seeds import repeat
from crack_mm.errors import InputError
from crack_mm.evaluation.formats import to_markdown
from crack_mm.evaluation.tables import USUAL_SCORES, read_results, results_table


def add_arguments(parser: ArgumentParser) -> None:
    add_config_flags(parser)
    parser.add_argument("--seeds", type=int, default=10, metavar="N", help="runs (default: 10)")
    parser.add_argument("--tta", action="store_true", help="test with TTA as well as without")
    parser.add_argument("--gpus", type=int, default=1, metavar="N", help="processes for each run")


def run(args: Namespace) -> None:
    if args.seeds < 1:
        raise InputError(f"--seeds is {args.seeds}. Give 1 or more.")
    flags = Flags(None, config_options(args), data_settings(args), args.more_roots)
    files = repeat(resolve(load_config(args.config), flags), args.seeds, args.tta, args.gpus)
    print(to_markdown(results_table(read_results(files), USUAL_SCORES)))
