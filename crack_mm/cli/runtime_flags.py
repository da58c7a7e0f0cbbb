"""The flags that say where and how a model runs."""

from argparse import ArgumentParser


def add_device_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--device", help="such as cpu or cuda:1 (default: a GPU if there is one)")


def add_backend_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--backend",
        choices=["auto", "torch", "openvino"],
        default="auto",
        help="default: OpenVINO on a CPU, and PyTorch on a GPU",
    )


def add_with_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--with",
        dest="others",
        action="append",
        default=[],
        metavar="FILE",
        help="another model of any kind, whose map is averaged in; may be repeated",
    )


def add_import_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--import",
        dest="modules",
        action="append",
        default=[],
        metavar="MODULE",
        help="runs this module of yours first, for a network with parts of your own",
    )


def add_encoder_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoder", metavar="FILE", help="a copy of the general model's encoder, for use offline"
    )
