"""`crack-mm demo`."""

import warnings
from argparse import ArgumentParser, Namespace
from pathlib import Path

from crack_mm.cli import main
from crack_mm.engine.config import shipped_configs
from crack_mm.errors import InputError
from crack_mm.io.work_dir import last_checkpoint
from crack_mm.synthetic.pavement import write_data_set


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--work-dir", type=Path, default=Path("work_dirs/demo"), metavar="DIR")
    parser.add_argument("--epochs", type=int, metavar="N", help="train for more or fewer epochs")


def run(args: Namespace) -> None:
    warnings.filterwarnings("ignore", ".* named of visualizer")  # Two runs share this process.
    data, pictures = args.work_dir / "generated", args.work_dir / "pictures"
    write_data_set(data, {"train": 40, "val": 6, "test": 8}, shape=(192, 256))
    config = shipped_configs() / "crack" / "demo.py"
    shared = [config, "--data-root", data, "--work-dir", args.work_dir]
    epochs = ["--cfg-options", f"train_cfg.max_epochs={args.epochs}"] if args.epochs else []
    print("Training a small U-Net on 40 generated photos. This takes a minute or two on a CPU.")
    _command("train", *shared, *epochs)
    checkpoint = last_checkpoint(args.work_dir)
    _command("test", *shared, checkpoint, "--tta", "--show-dir", pictures)
    print(f"The pictures are in {pictures}. Now that model inspects the test photos.")
    flags = ["--model", checkpoint, "--out", args.work_dir / "results", "--mm-per-px", 1]
    _command("predict", data / "test" / "images", *flags)


def _command(*arguments: object) -> None:
    if main(list(map(str, arguments))):
        raise InputError(f"The demo stopped at `{arguments[0]}`.")
