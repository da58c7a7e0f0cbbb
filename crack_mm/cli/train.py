"""`crack-mm train` and `tools/train.py`."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from crack_mm.cli.options import add_config_flags, add_launcher_flags, config_options, data_settings
from crack_mm.errors import listing
from crack_mm.io.work_dir import last_checkpoint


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
        args.more_roots,
        device=args.device,
        launcher=args.launcher,
        resume=args.resume,
        amp=args.amp,
    )
    run = train(args.config, flags)
    if run.rank == 0:
        print(_next_steps(run))


def _next_steps(run: Any) -> str:
    """The config in the work folder holds the flags of this run, so they need no repeating."""
    checkpoint = last_checkpoint(Path(run.work_dir))
    if checkpoint is None:
        return "No checkpoint was saved."
    commands = [["predict", "PHOTOS", "--out", "results", "--model", checkpoint]]
    if run.has_test_split:
        commands.insert(0, ["test", run.saved_config, checkpoint])
    lines = [shlex.join(["crack-mm", *map(str, command)]) for command in commands]
    return f"Last checkpoint: {checkpoint}\nNext:\n{listing(lines)}"
