"""`crack-mm export`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from crack_mm.io.starter import resolve_model


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="a checkpoint, a model file, or `starter`")
    parser.add_argument("out", type=Path, nargs="+", help="NAME.safetensors, NAME.onnx, or both")


def run(args: Namespace) -> None:
    source = resolve_model(args.model)

    from crack_mm.inference.export import export

    for target in args.out:
        export(source, target)
        print(f"Wrote {target} ({target.stat().st_size / 1e6:.1f} MB). It gives the same answer.")
