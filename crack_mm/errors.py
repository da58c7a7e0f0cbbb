"""Errors that the user can act on."""

from collections.abc import Sequence


class InputError(Exception):
    """A fault in the user's files or settings. Commands print it without a traceback."""


def listing(lines: Sequence[str], most: int = 20) -> str:
    """An indented list for a message, cut short after `most` lines."""
    more = [f"... and {len(lines) - most} more"] if len(lines) > most else []
    return "\n".join(f"  {line}" for line in [*lines[:most], *more])
