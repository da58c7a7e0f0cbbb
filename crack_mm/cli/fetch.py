"""`crack-mm fetch`."""

from argparse import ArgumentParser, Namespace

from crack_mm.io.encoder import find_encoder


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "On a machine without a network, name a copy of the file with --encoder."


def run(args: Namespace) -> None:
    print(f"The general model's encoder is {find_encoder()}")
