"""`crack-mm train` and `tools/train.py`."""

from argparse import ArgumentParser, Namespace

from crack_mm.cli.options import add_config_flags, add_launcher_flags, configure


def add_arguments(parser: ArgumentParser) -> None:
    add_config_flags(parser)
    parser.add_argument("--seed", type=int, metavar="N", help="the random seed")
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint")
    parser.add_argument(
        "--amp", action="store_true", help="mixed precision for stock models; ours use it anyway"
    )
    add_launcher_flags(parser)


def run(args: Namespace) -> None:
    cfg = configure(args)
    if args.seed is not None:
        cfg.merge_from_dict({"randomness.seed": args.seed})

    from crack_mm.engine.training import train

    print(f"Last checkpoint: {train(cfg, args.launcher, args.resume, args.amp)}")
