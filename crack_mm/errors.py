"""Errors that the user can act on."""

import errno
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

_UNKNOWN_NAME = re.compile(
    r"(?P<kind>[\w.]+) is not in the \S+ registry|unexpected keyword argument '(?P<setting>\w+)'"
)
_FULL = "Free some space, or write to another disk. Finished work is kept"
_A_FILE = "A file is where a folder should be. Name another folder"
_BARRED = "Get the permission, or name another place"
_FIXES = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), _FULL),
    **dict.fromkeys((errno.EEXIST, errno.ENOTDIR), _A_FILE),
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), _BARRED),
    errno.EISDIR: "Name a file",
    errno.ENOENT: "Check the name",
}


class InputError(Exception):
    """A fault in the user's files or settings. Commands print it without a traceback."""


def explain_system_error(error: OSError) -> str:
    if error.errno not in _FIXES:
        return str(error)
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror}. {_FIXES[error.errno]}."


def listing(lines: Sequence[str], most: int = 20) -> str:
    """An indented list for a message, cut short after `most` lines."""
    more = [f"... and {len(lines) - most} more"] if len(lines) > most else []
    return "\n".join(f"  {line}" for line in [*lines[:most], *more])


@contextmanager
def blaming_config(config: Any) -> Iterator[None]:
    """Turns the framework's errors for a misspelt type or setting into an `InputError`.

    The name must be in `config`. If it is not, the fault is in the code, and is left as it is.
    """
    try:
        yield
    except (KeyError, TypeError) as error:
        found = _UNKNOWN_NAME.search(str(error))
        name = found and (found["kind"] or found["setting"])
        if not name or name not in set(_words(config)):
            raise
        fault = error.args[0].split(". Please")[0]
        extra = ". Is the `mmpretrain` extra installed?" if "mmpretrain." in name else ""
        raise InputError(f"The config names something unknown: {fault}{extra}") from error


def _words(node: Any) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, list | tuple | dict):
        for inner in node.items() if isinstance(node, dict) else node:
            yield from _words(inner)
