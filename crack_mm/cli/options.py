"""Flags that several commands share."""

from argparse import Action, ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from mmengine.config import DictAction

from crack_mm.cli.runtime_flags import add_device_flag

_DATA_FLAGS = ("data_root", "images", "labels", "crack", "ignore", "holdout", "allow_partial")


class _FirstAndMore(Action):
    """The first folder is `data_root`, and the others are `more_roots`."""

    def __call__(self, parser: Any, args: Namespace, folder: Any, flag: Any = None) -> None:
        if args.data_root is None:
            args.data_root = folder
        else:
            args.more_roots = (*args.more_roots, folder)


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
        help="accept a public data set with files missing, or labels with no map; results say so",
    )


def add_data_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--images", metavar="DIR", help="the folder of photos, below the data root")
    parser.add_argument(
        "--masks",
        dest="labels",
        metavar="DIR",
        help="the folder of masks or annotations, or a COCO file",
    )
    add_label_flags(parser)


def add_config_flags(parser: ArgumentParser) -> None:
    parser.add_argument("config", type=Path, help="a config file, or a shipped one's name")
    parser.add_argument(
        "--data-root",
        type=_absolute,
        action=_FirstAndMore,
        metavar="DIR",
        help="the data set's folder; repeat it to train on several",
    )
    parser.set_defaults(more_roots=())
    parser.add_argument("--work-dir", metavar="DIR", help="for logs and checkpoints")
    parser.add_argument(
        "--cfg-options", nargs="+", action=DictAction, metavar="KEY=VALUE", help="config overrides"
    )
    add_data_flags(parser)


def add_launcher_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--launcher", choices=["none", "pytorch", "slurm", "mpi"], default="none")
    parser.add_argument("--local-rank", "--local_rank", help="set by torch.distributed.launch")
    add_device_flag(parser)


def data_settings(args: Namespace) -> dict[str, Any]:
    """The data flags that were given."""
    given = {flag: getattr(args, flag, None) for flag in _DATA_FLAGS}
    settings = {flag: value for flag, value in given.items() if value is not None}
    for name in {"images", "labels"} & settings.keys():
        settings[name] = _below_root_or_here(settings[name], settings.get("data_root"))
    if "labels" in settings and Path(settings.get("images", "")).is_absolute():
        settings.setdefault("data_root", str(Path(settings["images"]).parent))
    return settings


def _below_root_or_here(name: str, root: str | None) -> str:
    """A name that is left relative is looked for below the config's `data_root`."""
    path = Path(name).expanduser()
    is_below_root = root is not None and Path(root, path).exists()
    return str(path) if is_below_root or not path.exists() else _absolute(name)


def config_options(args: Namespace, flags: dict[str, Any] | None = None) -> dict[str, Any]:
    """`--cfg-options`, and over them the given `flags` that stand for one setting each."""
    settings = dict(flags or {}, work_dir=args.work_dir)
    return (args.cfg_options or {}) | {k: v for k, v in settings.items() if v is not None}


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().absolute())
