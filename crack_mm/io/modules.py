"""Importing a user's own parts, which register themselves with the framework."""

import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from crack_mm.errors import InputError


def search_current_folder() -> None:
    """`python -m` finds modules there, and an installed command or `tools/train.py` would not."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))


def import_parts(names: Iterable[str]) -> None:
    for name in names:
        search_current_folder()
        try:
            import_module(name.removesuffix(".py"))
        except Exception as error:  # A module is a program, and may raise anything.
            raise InputError(
                f"Cannot import {name}: {type(error).__name__}: {error}. Name a module that is "
                "installed or in the current folder."
            ) from error
