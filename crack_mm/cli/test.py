"""`crack-mm test` and `tools/test.py`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from crack_mm.cli.options import add_config_flags, add_launcher_flags, configure
from crack_mm.evaluation.protocols import PROTOCOLS


def add_arguments(parser: ArgumentParser) -> None:
    add_config_flags(parser)
    parser.add_argument("checkpoint", type=Path, help="a checkpoint, a model file, or `starter`")
    parser.add_argument("--dataset", metavar="NAME", help="test on this data set, such as stone331")
    parser.add_argument("--protocol", choices=PROTOCOLS, help="default: the config's")
    parser.add_argument("--tta", action="store_true", help="average over several scales")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write masks/ and maps/ here")
    parser.add_argument("--show-dir", type=Path, metavar="DIR", help="draw each image here")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the scores here")
    add_launcher_flags(parser)


def run(args: Namespace) -> None:
    cfg = configure(args, args.dataset)
    if args.protocol:
        cfg.merge_from_dict({"test_evaluator.protocol": args.protocol})
    if args.protocol == "centreline" and "test_evaluator.tolerance" not in (args.cfg_options or {}):
        cfg.test_evaluator.tolerance = None  # The data set's own is meant for areas.

    from crack_mm.engine.testing import evaluate

    evaluate(cfg, args.checkpoint, args.launcher, args.tta, args.out, args.show_dir, args.json)
