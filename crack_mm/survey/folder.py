"""The results folder: what is in it, what is still current, and what must not be lost.

An image's record is written after its other files, so a record means that the image is done.
"""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crack_mm.errors import InputError
from crack_mm.io.files import (
    below_common_folder,
    list_files,
    new_shelf,
    output_names,
    write_json,
    write_text,
)
from crack_mm.io.images import is_image

FORMAT = 1
RUN_FILE = "crack_mm_run.json"
KINDS = ("masks", "maps", "overlays", "geojson", "records")
SUMMARIES = ("cracks.csv", "images.csv", "report.html")


@dataclass(frozen=True)
class Item:
    """An input, with its path below the common folder and the `.png` name of its results."""

    path: Path
    label: str
    name: Path

    def stamp(self) -> list[Any]:
        with suppress(OSError):
            status = self.path.stat()
            return [self.label, status.st_size, status.st_mtime_ns]
        return []


def find_items(inputs: Sequence[Path]) -> list[Item]:
    """The images among files and below folders. Earlier results inside a folder are passed over."""
    found: list[Path] = []
    inputs = [Path(os.path.abspath(path.expanduser())) for path in inputs]  # noqa: PTH100 (links stay)
    for path in inputs:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        files = list_files(path) if path.is_dir() else []
        runs = {file.parent for file in files if file.name == RUN_FILE}
        images = [file for file in files if is_image(file) and not _is_result(file, runs)]
        if path.is_dir() and not images:
            raise InputError(f"{path} holds no images.")
        found += images or [path]
    folders = [path if path.is_dir() else path.parent for path in inputs]
    paths = sorted(set(found))
    labels = [label.as_posix() for label in below_common_folder(paths, folders)]
    return list(map(Item, paths, labels, output_names(paths, folders)))


def _is_result(file: Path, runs: Iterable[Path]) -> bool:
    tops = (file.relative_to(run).parts[0] for run in runs if file.is_relative_to(run))
    return any(top in KINDS or top.startswith("earlier_run_") for top in tops)


class ResultFolder:
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser()

    def path(self, kind: str, item: Item, suffix: str) -> Path:
        return self.root / kind / item.name.with_suffix(suffix)

    def read_record(self, item: Item) -> dict[str, Any] | None:
        return _read_own(self.path("records", item, ".json"))

    def write_record(self, item: Item, record: dict[str, Any]) -> None:
        write_text(self.path("records", item, ".json"), json.dumps(record, allow_nan=False))

    def open_for(self, run: dict[str, Any], items: Sequence[Item]) -> Path | None:
        """Leaves only what `run` would write. The rest moves to a shelf, which is returned."""
        self._refuse_to_overwrite(items)
        run = json.loads(json.dumps(dict(format=FORMAT, **run)))
        for kind in KINDS:
            for partial in (self.root / kind).rglob(".partial-*"):
                partial.unlink()
        if _read_own(self.root / RUN_FILE) == run:
            outdated = [path for item in items for path in self._outdated_files(item)]
            for name in SUMMARIES:  # An interrupted run must not leave the last one's report.
                (self.root / name).unlink(missing_ok=True)
        else:
            outdated = [self.root / name for name in (*SUMMARIES, *KINDS)]
        shelf = self._shelve([path for path in outdated if path.exists()])
        write_json(self.root / RUN_FILE, run)
        return shelf

    def _outdated_files(self, item: Item) -> list[Path]:
        """Those of a photo that has changed. A mask corrected by hand counts as current."""
        record = self.read_record(item)
        if not record:
            return []
        files = {kind: self.root / name for kind, name in record["files"].items()}
        if not all(path.parent == self.path(kind, item, "").parent for kind, path in files.items()):
            raise InputError(f"{self.path('records', item, '.json')} was altered. Remove it.")
        kept = all(files[kind].is_file() for kind in ("masks", "maps") if kind in files)
        current = kept and record["source"] == item.stamp()
        return [] if current else [*files.values(), self.path("records", item, ".json")]

    def _shelve(self, paths: list[Path]) -> Path | None:
        if not paths:
            return None
        shelf = new_shelf(self.root)
        if (self.root / RUN_FILE).exists():
            (shelf / RUN_FILE).write_bytes((self.root / RUN_FILE).read_bytes())
        for path in paths:
            (target := shelf / path.relative_to(self.root)).parent.mkdir(
                parents=True, exist_ok=True
            )
            path.rename(target)
        return shelf

    def _refuse_to_overwrite(self, items: Sequence[Item]) -> None:
        ours = [(self.root / kind).resolve() for kind in KINDS]
        for item in items:
            if any(map(item.path.resolve().is_relative_to, ours)):
                raise InputError(f"{item.path} is where results would go. Choose another --out.")
        taken = [name for name in (*KINDS, *SUMMARIES) if (self.root / name).exists()]
        if taken and not (self.root / RUN_FILE).exists():
            raise InputError(
                f"{self.root / taken[0]} was not written by this command. Choose another --out."
            )


def _read_own(path: Path) -> Any:
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    return None
