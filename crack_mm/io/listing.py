"""Finding the files below a folder."""

import os
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from crack_mm.errors import InputError
from crack_mm.io.files import SHELF

RUN_FILE = "crack_mm_run.json"  # Marks a results folder.
RESULT_KINDS = ("masks", "maps", "overlays", "previews", "geojson", "records", "predictions")
_RESULT_FOLDERS = {*RESULT_KINDS, "corrections", "page"}
_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir"}


@dataclass
class Listing:
    """`skipped` are hidden files and folders, and `work_dirs`."""

    files: list[Path] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)
    unreadable: list[OSError] = field(default_factory=list)


def walk(folder: Path) -> Listing:
    """Leaves out what systems add, and our own results. A folder that links lead to counts once."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    listing, seen, waiting = Listing(), set(folder.resolve().parents), deque([folder])
    while waiting:
        here = waiting.popleft()
        if here.resolve() in seen:
            continue
        seen.add(here.resolve())
        try:
            entries = _entries(here)
        except OSError as error:
            listing.unreadable.append(error)
            continue
        for entry in entries:
            path = here / entry.name
            if entry.name.startswith(".") or entry.name == "work_dirs":
                listing.skipped.append(path)
            elif entry.is_dir(follow_symlinks=False):
                waiting.appendleft(path)  # Before all links, so that it goes by its own name.
            elif os.path.isdir(path):  # noqa: PTH112 (it never raises)
                waiting.append(path)
            elif entry.is_symlink() or entry.is_file():
                listing.files.append(path)
    listing.files.sort()
    return listing


def _entries(folder: Path) -> list[os.DirEntry]:
    with os.scandir(folder) as found:
        entries = {entry.name: entry for entry in found}
    ours = _SYSTEM_FOLDERS | (_RESULT_FOLDERS if RUN_FILE in entries else set())
    return [
        entries[name]
        for name in sorted(entries.keys() - ours)
        if not name.startswith((SHELF, "._"))
    ]


def list_files(folder: Path) -> list[Path]:
    """The files that `walk` finds, or an error if a folder cannot be opened."""
    listing = walk(folder)
    if listing.unreadable:
        raise listing.unreadable[0]
    return listing.files


def results_folder_of(path: Path) -> Path | None:
    """The results folder that `path` is, or that wrote it."""
    path = path.resolve()
    if (path / RUN_FILE).is_file():
        return path
    for part in (path, *path.parents):
        if part.name in _RESULT_FOLDERS and (part.parent / RUN_FILE).is_file():
            return part.parent
    return None
