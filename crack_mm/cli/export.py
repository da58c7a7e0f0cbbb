"""`crack-mm export`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from crack_mm.cli.runtime_flags import add_encoder_flag, add_import_flag
from crack_mm.io.modules import import_parts
from crack_mm.io.shipped import resolve_model


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="a checkpoint, a model file, `general` or `starter`")
    parser.add_argument("out", type=Path, nargs="+", help="NAME.safetensors, NAME.onnx, or both")
    add_encoder_flag(parser)
    add_import_flag(parser)
    parser.add_argument(
        "--without-encoder",
        action="store_true",
        help="leave the general model's published encoder out of a model file, as the package does",
    )


def run(args: Namespace) -> None:
    source = resolve_model(args.model)
    import_parts(args.modules)

    from crack_mm.inference.export import export

    for target in args.out:
        export(source, target, args.encoder, args.without_encoder)
        print(f"Wrote {target} ({target.stat().st_size / 1e6:.1f} MB). It gives the same answer.")
