"""`crack-mm test` and `tools/test.py`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from crack_mm.cli.options import add_config_flags, add_launcher_flags, config_options, data_settings
from crack_mm.cli.runtime_flags import add_backend_flag, add_with_flag
from crack_mm.evaluation.protocols import PROTOCOLS


def add_arguments(parser: ArgumentParser) -> None:
    add_config_flags(parser)
    parser.add_argument("checkpoint", help="a checkpoint, a model file, `general` or `starter`")
    add_with_flag(parser)
    parser.add_argument("--dataset", metavar="NAME", help="test on this data set, such as stone331")
    parser.add_argument("--protocol", choices=PROTOCOLS, help="default: the config's")
    parser.add_argument("--tta", action="store_true", help="average over several scales")
    parser.add_argument("--out", metavar="DIR", help="write masks/ and maps/ here")
    parser.add_argument("--show-dir", metavar="DIR", help="draw each image here")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the scores here")
    add_backend_flag(parser)
    add_launcher_flags(parser)


def run(args: Namespace) -> None:
    from crack_mm.engine.resolve import Flags
    from crack_mm.engine.runs import evaluate

    options = config_options(args, {"test_evaluator.protocol": args.protocol})
    if args.protocol == "centreline":  # The data set's own tolerance is meant for areas.
        options.setdefault("test_evaluator.tolerance", None)
    flags = Flags(
        "test",
        options,
        data_settings(args),
        args.more_roots,
        device=args.device,
        launcher=args.launcher,
        checkpoint=args.checkpoint,
        others=args.others,
        test_set=args.dataset,
        tta=args.tta,
        backend=args.backend,
        out_dir=args.out,
        show_dir=args.show_dir,
    )
    evaluate(args.config, flags, args.json)
