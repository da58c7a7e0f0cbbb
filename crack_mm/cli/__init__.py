"""The `crack-mm` command. Each module imports what is slow only when its command runs."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from crack_mm.errors import InputError

COMMANDS = {
    "demo": "Generate pavement, train on it, test, and draw the results.",
    "predict": "Find and measure the cracks in photos, and write a report.",
    "measure": "Measure the cracks in masks.",
    "check": "Show how a data folder is read, and what is wrong with it.",
    "train": "Train a config.",
    "test": "Score a checkpoint on a test set.",
    "export": "Write a checkpoint as a small model file, or as ONNX.",
    "score": "Score saved probability maps against labels.",
    "repeat": "Train and test a config over several seeds.",
    "table": "Make a table from result files.",
}
# How the framework reports a misspelt type or setting in a config.
_CONFIG_FAULTS = ("registry. Please check", "got an unexpected keyword argument")


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        args = _parse(sys.argv[1:] if arguments is None else arguments)
        args.run(args)
    except (InputError, OSError) as error:
        return _fail(str(error))
    except ImportError as error:
        if "libGL" not in str(error):
            raise
        return _fail(
            "This build of OpenCV needs libGL, which is missing. Run:\n"
            "  pip install --force-reinstall --no-deps opencv-python-headless"
        )
    except (KeyError, TypeError) as error:
        if not any(fault in str(error) for fault in _CONFIG_FAULTS):
            raise
        fault = error.args[0].split(". Please")[0]
        extra = ". Is the `mmpretrain` extra installed?" if "mmpretrain." in fault else ""
        return _fail(f"The config names something unknown: {fault}{extra}")
    except KeyboardInterrupt:
        return 130
    return 0


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="crack-mm", description="Find cracks in photos.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if arguments and arguments[0] == name:
            module = import_module(f"crack_mm.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(arguments)


def _fail(message: str) -> int:
    print(f"crack-mm: {message}", file=sys.stderr)
    return 1
