"""The `crack-mm` command. Each module imports what is slow only when its command runs."""

import argparse
import gc
import io
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from crack_mm.errors import InputError, explain_system_error

COMMANDS = {
    "demo": "Generate pavement, train on it, test, and draw the results.",
    "predict": "Find and measure the cracks in photos, and write a report.",
    "review": "Confirm, reject and draw cracks in a browser.",
    "report": "Write a survey as PDF, one HTML file, DXF or GeoJSON.",
    "marker": "Write a marker to print, which gives photos their scale.",
    "measure": "Measure the cracks in masks.",
    "check": "Show how a data folder is read, and what is wrong with it.",
    "train": "Train a config.",
    "test": "Score a checkpoint on a test set.",
    "export": "Write a checkpoint as a small model file, or as ONNX.",
    "fetch": "Download the general model's encoder now, for later use offline.",
    "score": "Score saved probability maps against labels.",
    "repeat": "Train and test a config over several seeds.",
    "table": "Make a table from result files.",
}


def run_process(*first: str) -> NoReturn:
    """`main`, for a process that does nothing else. `first` comes before its arguments.

    Importing the framework makes a million objects that live to the end. Searching them for
    garbage, on the way and again at exit, would take a quarter of a short command's time.
    """
    gc.set_threshold(50_000)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    status = main([*first, *sys.argv[1:]])
    if "triton" not in sys.modules:  # It would list its frozen objects as leaks.
        gc.freeze()
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        args = _parse(arguments)
        args.run(args)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if "--traceback" in arguments:
            raise
        print(f"crack-mm: {_explain(error)}", file=sys.stderr)
        return 1
    return 0


def _explain(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError):
        return explain_system_error(error)
    if isinstance(error, ImportError) and "libGL" in str(error):
        return (
            "This build of OpenCV needs libGL, which is missing. Run:\n"
            "  pip install --force-reinstall --no-deps opencv-python-headless"
        )
    place = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"{type(error).__name__} at {place.filename}:{place.lineno}: {error}\n"
        "crack_mm did not foresee this, which is its own fault. To see where it came from, run "
        "the command again with --traceback."
    )


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="crack-mm", description="Find cracks in photos.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if arguments and arguments[0] == name:
            module = import_module(f"crack_mm.cli.{name}")
            module.add_arguments(command)
            command.add_argument("--traceback", action="store_true", help="show an error's origin")
            command.set_defaults(run=module.run)
    return parser.parse_args(arguments)
