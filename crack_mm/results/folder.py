"""Where each file of a results folder lies, and who may write there."""

import os
import shutil
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from crack_mm.errors import InputError
from crack_mm.io.files import file_digest, shelve
from crack_mm.io.listing import RESULT_KINDS, RUN_FILE
from crack_mm.io.sources import Source
from crack_mm.results import stored
from crack_mm.results.corrections import Corrections, Edit
from crack_mm.results.records import Prediction, Record
from crack_mm.results.run import Entry, Run, from_url, to_url

SUMMARIES = ("cracks.csv", "images.csv", "report.html")
PAGE = "page"  # The report's script and styles.
FOLDERS = (*RESULT_KINDS, "corrections", PAGE)
_BY_NAME = dict(masks=None, maps=None, overlays=".jpg", geojson=".geojson", records=".json")
_BY_DIGEST = dict(previews=".jpg", predictions=".json", corrections=".json")


class ResultFolder:
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser()
        self.editing = threading.RLock()

    @contextmanager
    def owned(self) -> Iterator[None]:
        """The system frees the lock when a process ends, however it ends."""
        self.root.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.root / ".lock").acquire(timeout=0)
        except Timeout as error:
            raise InputError(
                f"Another `crack-mm predict` or `review` is working in {self.root}. Let it end, "
                "or stop it, or choose another folder."
            ) from error
        with lock:
            yield

    def require_results(self) -> None:
        if not (self.root / RUN_FILE).is_file():
            raise InputError(f"{self.root} holds no results. Name the --out of `crack-mm predict`.")

    def holds(self, path: Path) -> bool:
        """Whether a path is, or is in, a place that we write to."""
        ours = (self.root.resolve() / name for name in (*FOLDERS, *SUMMARIES, RUN_FILE))
        return any(map(path.resolve().is_relative_to, ours))

    def path(self, kind: str, entry: Entry) -> Path:
        if kind in _BY_DIGEST:
            return self.root / kind / f"{entry.digest[:32]}{_BY_DIGEST[kind]}"
        name = from_url(entry.name)
        return self.root / kind / name.with_suffix(_BY_NAME[kind] or name.suffix)

    def named_files(self, entry: Entry) -> list[Path]:
        """The mask comes first: without its record, it might be taken for a painted one."""
        files = [self.path(kind, entry) for kind in _BY_NAME]
        endings = (".pgw", ".prj", ".tif.aux.xml")
        return files + [path.with_suffix(ending) for path in files[:2] for ending in endings]

    def read_run(self) -> Run:
        return stored.load(self.root / RUN_FILE, Run, "Restore it, or choose another folder.")

    def write_run(self, run: Run) -> None:
        stored.save(self.root / RUN_FILE, run)

    def record(self, entry: Entry) -> Record | None:
        """None also for a damaged one, since it can be worked out again."""
        record = stored.load_sealed(self.path("records", entry), Record)
        return record if record and record.photo == entry.digest else None

    def prediction(self, entry: Entry) -> Prediction | None:
        return stored.load_sealed(self.path("predictions", entry), Prediction)

    def corrections(self, entry: Entry) -> Corrections:
        fix = f"It holds the corrections of {entry.label}. Restore it, or remove it to drop them."
        with suppress(FileNotFoundError):
            return stored.load(self.path("corrections", entry), Corrections, fix)
        return Corrections()

    def add_edit(self, entry: Entry, shape: tuple[int, int], edit: Edit) -> Corrections:
        """It is on the disk when this returns."""
        with self.editing:
            corrections = Corrections(entry.label, shape, (*self.corrections(entry).edits, edit))
            stored.save(self.path("corrections", entry), corrections)
        return corrections

    def paths_to(self, photo: Path) -> tuple[str, ...]:
        with suppress(ValueError):  # On Windows, no relative path leads to another drive.
            return to_url(photo), to_url(Path(os.path.relpath(photo, self.root.resolve())))
        return (to_url(photo),)

    def find_photo(self, entry: Entry) -> Source | None:
        """Where it was, or where it is if it has moved together with this folder."""
        for url in entry.paths:
            with suppress(InputError, OSError, ValueError):
                source = Source(Path(os.path.normpath(self.root.resolve() / from_url(url))))
                if source.digest() == entry.digest:
                    return source
        return None

    def summary_digests(self) -> dict[str, str]:
        there = [path for name in SUMMARIES if (path := self.root / name).is_file()]
        return {path.name: file_digest(path) for path in there}

    def changed_summaries(self, run: Run) -> list[Path]:
        """Those that are not as we wrote them."""
        there = [path for name in SUMMARIES if (path := self.root / name).exists()]
        return [path for path in there if file_digest(path) != run.summaries.get(path.name)]

    def set_aside(self, paths: Iterable[Path]) -> None:
        if shelf := shelve(self.root, dict.fromkeys(paths)):
            shutil.copy(self.root / RUN_FILE, shelf)
            print(f"Earlier results that were in the way were moved to {shelf}.")
