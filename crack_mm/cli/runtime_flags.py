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


def add_encoder_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoder", metavar="FILE", help="a copy of the general model's encoder, for use offline"
    )
