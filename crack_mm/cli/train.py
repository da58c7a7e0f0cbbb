"""`crack-mm train` and `tools/train.py`."""

from argparse import ArgumentParser, Namespace

from crack_mm.cli.options import add_config_flags, add_launcher_flags, config_options, data_settings


def add_arguments(parser: ArgumentParser) -> None:
    add_config_flags(parser)
    parser.add_argument("--seed", type=int, metavar="N", help="the random seed")
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint")
    parser.add_argument(
        "--amp", action="store_true", help="mixed precision for stock models; ours use it anyway"
    )
    add_launcher_flags(parser)


def run(args: Namespace) -> None:
    from crack_mm.engine.resolve import Flags
    from crack_mm.engine.runs import train

    flags = Flags(
        "train",
        config_options(args, {"randomness.seed": args.seed}),
        data_settings(args),
        device=args.device,
        launcher=args.launcher,
        resume=args.resume,
        amp=args.amp,
    )
    print(f"Last checkpoint: {train(args.config, flags)}")
