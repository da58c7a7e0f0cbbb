"""Flags that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from mmengine.config import Config, DictAction

from crack_mm.engine.config import load_config, use_test_set
from crack_mm.engine.shorthands import apply_shorthands

_DATA_FLAGS = ("data_root", "images", "labels", "crack", "ignore", "holdout", "allow_partial")


def add_label_flags(parser: ArgumentParser) -> None:
    for name, meaning in {"crack": "marks cracks", "ignore": "marks ignored pixels"}.items():
        parser.add_argument(
            f"--{name}",
            action="append",
            metavar="VALUE",
            help=f"a mask value, colour or class name that {meaning}; may be repeated",
        )
    parser.add_argument(
        "--holdout", type=float, metavar="SHARE", help="make `val` from this share of `train`"
    )
    parser.add_argument(
        "--allow-partial",
        action="store_true",
        default=None,
        help="accept a public data set with files missing; results say so",
    )


def add_data_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--images", type=_absolute, metavar="DIR", help="the folder of photos")
    parser.add_argument(
        "--masks",
        dest="labels",
        type=_absolute,
        metavar="DIR",
        help="the folder of masks or annotations, or a COCO file",
    )
    add_label_flags(parser)


def add_config_flags(parser: ArgumentParser) -> None:
    parser.add_argument("config", type=Path, help="a config file, or a shipped one's name")
    parser.add_argument("--data-root", type=_absolute, metavar="DIR", help="the data set's folder")
    parser.add_argument("--work-dir", metavar="DIR", help="for logs and checkpoints")
    parser.add_argument(
        "--cfg-options", nargs="+", action=DictAction, metavar="KEY=VALUE", help="config overrides"
    )
    add_data_flags(parser)


def add_launcher_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--launcher", choices=["none", "pytorch", "slurm", "mpi"], default="none")
    parser.add_argument("--local-rank", "--local_rank", help="set by torch.distributed.launch")


def data_settings(args: Namespace) -> dict[str, Any]:
    """The data flags that were given."""
    given = {flag: getattr(args, flag, None) for flag in _DATA_FLAGS}
    settings = {flag: value for flag, value in given.items() if value is not None}
    if "images" in settings and "labels" in settings:
        settings.setdefault("data_root", str(Path(args.images).parent))
    return settings


def configure(args: Namespace, test_set: str | None = None) -> Config:
    """The config, with the command line applied."""
    cfg = load_config(args.config, args.cfg_options)
    if test_set:
        use_test_set(cfg, test_set)
        cfg.merge_from_dict(args.cfg_options or {})
    apply_shorthands(cfg, data_settings(args))
    cfg.work_dir = args.work_dir or cfg.work_dir
    return cfg


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().absolute())
