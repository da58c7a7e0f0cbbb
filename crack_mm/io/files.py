"""Naming files, and writing ours whole or not at all."""

import filecmp
import hashlib
import json
import os
import re
import secrets
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path, PurePath
from typing import Any, TypeVar

from crack_mm.errors import InputError

AnyPath = TypeVar("AnyPath", bound=PurePath)
SHELF = "earlier_run_"
LONGEST_STEM = 200  # In bytes. File systems allow 255 for a name with all its suffixes.
MAX_JSON_BYTES = 2 << 30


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
    short = [_png_name(path.parent, path.stem) for path in relative]
    long = [_png_name(path.parent, path.name) for path in relative]
    uses = Counter(fold(str(name)) for name in short + long)
    names = [a if uses[fold(str(a))] == 1 else b for a, b in zip(short, long, strict=True)]
    uses = Counter(fold(str(name)) for name in names)  # Some file systems ignore case.
    return [
        name if uses[fold(str(name))] == 1 else marked_name(name, _short_digest(path))
        for name, path in zip(names, relative, strict=True)
    ]


def _png_name(folder: Path, stem: str) -> Path:
    if len(os.fsencode(stem)) > LONGEST_STEM:
        start = os.fsencode(stem)[: LONGEST_STEM - 10].decode(errors="ignore")
        stem = f"{os.fsdecode(start.encode())}~{_short_digest(Path(stem))}"
    return folder / f"{stem}.png"


def marked_name(name: Path, mark: str) -> Path:
    return name.with_stem(f"{name.stem}~{mark}")


def _short_digest(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:8]


def as_text(name: str | PurePath) -> str:
    """A file's name as people read it, in any locale. Bytes that are not UTF-8 are spelt out."""
    return str(name).encode(errors="surrogateescape").decode(errors="backslashreplace")


@contextmanager
def atomic_path(path: Path, keep_earlier: bool = False) -> Iterator[Path]:
    """A hidden path to write to, which takes the place of `path` once the block has ended well.

    Args:
        keep_earlier: Moves a different file that is there to a shelf. For names that users give.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{secrets.token_hex(8)}{path.suffix}")
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        if keep_earlier and path.is_file() and not filecmp.cmp(partial, path, shallow=False):
            print(f"The earlier {path.name} was moved to {shelve(path.parent, [path])}.")
        partial.replace(path)
    except OSError as error:
        if error.filename is None or Path(error.filename) == partial:
            error.filename, error.filename2 = str(path), None
        raise
    finally:
        partial.unlink(missing_ok=True)


def new_shelf(folder: Path) -> Path:
    """Makes a folder inside `folder` for what an earlier run has left in the way."""
    shelves = (folder / f"{SHELF}{number}" for number in count(1))
    shelf = next(path for path in shelves if not path.exists())
    shelf.mkdir()
    return shelf


def shelve(folder: Path, paths: Iterable[Path]) -> Path | None:
    """Moves those of `paths` that exist to a new shelf in `folder`, which they lie below."""
    paths = [path for path in paths if path.exists()]
    if not paths:
        return None
    shelf = new_shelf(folder)
    for path in paths:
        target = shelf / path.relative_to(folder)
        target.parent.mkdir(parents=True, exist_ok=True)
        path.rename(target)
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


def write_text(path: Path, text: str, keep_earlier: bool = False) -> None:
    with atomic_path(path, keep_earlier) as partial:
        partial.write_text(as_text(text), encoding="utf-8")


def write_json(path: Path, content: Any, keep_earlier: bool = False) -> None:
    write_text(path, json.dumps(content, indent=2, allow_nan=False) + "\n", keep_earlier)


def read_json(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_JSON_BYTES:
            raise ValueError(f"it is over {MAX_JSON_BYTES >> 30} GiB")
        return json.loads(path.read_bytes())
    except RecursionError as error:
        raise InputError(f"{path} cannot be read as JSON: it is nested too deeply.") from error
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as JSON: {error}") from error
