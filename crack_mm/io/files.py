"""Finding users' files, and writing ours whole or not at all."""

import hashlib
import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path, PurePath
from typing import Any, TypeVar

from crack_mm.errors import InputError

AnyPath = TypeVar("AnyPath", bound=PurePath)
_STRAY_FOLDERS = {"__MACOSX", "@eaDir", "work_dirs"}


def list_files(folder: Path) -> list[Path]:
    """Every file below `folder`, sorted, without hidden ones and those that systems add."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    found = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        here = Path(parent)
        folders[:] = [
            name
            for name in folders
            if not (name.startswith(".") or name in _STRAY_FOLDERS or _loops(here / name))
        ]
        found += [here / name for name in names if not name.startswith(".")]
    return sorted(found)


def _loops(folder: Path) -> bool:
    return folder.is_symlink() and folder.parent.resolve().is_relative_to(folder.resolve())


def fold(name: str) -> str:
    """A name without the differences of case and accent encoding that file systems introduce."""
    return unicodedata.normalize("NFC", name).casefold()


def folder_words(relative: Path) -> list[str]:
    """The words in the folder names of a path: `train_img/a/1.jpg` has train, img and a."""
    return re.findall(r"[^\W_]+", fold(str(relative.parent)))


def below_common_folder(paths: Sequence[AnyPath], folders: Sequence[AnyPath]) -> list[AnyPath]:
    """Each path from the deepest folder that holds all `folders`, or else from its drive's name."""
    if len({folder.anchor for folder in folders}) > 1:
        drives = (re.sub(r"\W+", "_", path.drive).strip("_") for path in paths)
        return [type(p)(drive, *p.parts[1:]) for drive, p in zip(drives, paths, strict=True)]
    candidates = (folders[0], *folders[0].parents)
    root = next(top for top in candidates if all(f.is_relative_to(top) for f in set(folders)))
    return [path.relative_to(root) for path in paths]


def output_names(photos: Sequence[Path], folders: Sequence[Path] = ()) -> list[Path]:
    """A distinct relative `.png` path for each photo, below its or the `folders`' common one.

    Photos that differ only in their suffix keep it: `1.jpg.png` and `1.png.png`.
    """
    absolute = [photo.absolute() for photo in photos]
    relative = below_common_folder(absolute, folders or [photo.parent for photo in absolute])
    short = [path.with_suffix(".png") for path in relative]
    long = [Path(f"{path}.png") for path in relative]
    uses = Counter(fold(str(name)) for name in short + long)
    return [a if uses[fold(str(a))] == 1 else b for a, b in zip(short, long, strict=True)]


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A hidden path to write to, which takes the place of `path` once the block has ended well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def new_shelf(folder: Path) -> Path:
    """Makes a folder inside `folder` for what an earlier run has left in the way."""
    shelves = (folder / f"earlier_run_{number}" for number in count(1))
    shelf = next(path for path in shelves if not path.exists())
    shelf.mkdir()
    return shelf


def not_a_formula(cell: Any) -> Any:
    """Keeps a spreadsheet from running users' text."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+@-]", cell) else cell


def file_digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as partial:
        partial.write_text(text, encoding="utf-8", errors="backslashreplace")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=2, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as JSON: {error}") from error
