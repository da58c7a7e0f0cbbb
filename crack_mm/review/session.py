"""A results folder under review.

An edit is saved, measured and answered. The masks, tables and page catch up once edits pause, or
else at the next start.
"""

import sys
import threading
from functools import lru_cache, partial

import numpy as np

from crack_mm.errors import InputError
from crack_mm.io.photos import Photo
from crack_mm.ops.geometry import shrink_in_strips
from crack_mm.report.overlays import PREVIEW_SIDE
from crack_mm.report.summary import Row
from crack_mm.results.corrections import Corrections
from crack_mm.results.folder import ResultFolder
from crack_mm.results.painting import corrections_with_paint
from crack_mm.review.requests import EditRequest
from crack_mm.survey.finishing import Finisher
from crack_mm.survey.summaries import open_found_photo, read_summary, write_summaries

PAUSE = 0.7  # In seconds.
PHOTOS_HELD = 3


class Session:
    """Its methods may be called from any thread."""

    def __init__(self, folder: ResultFolder) -> None:
        self.folder, self.summary = folder, read_summary(folder, owned=True)
        self.photo = lru_cache(PHOTOS_HELD)(partial(open_found_photo, folder))
        self._finisher = Finisher(folder, self.summary.run, self.photo)
        self._lock, self._writing = threading.RLock(), threading.Lock()
        self._unwritten: set[int] = set()
        self._summaries_lag = True
        self._timer = threading.Timer(PAUSE, self._write_or_say)
        self._write_or_say()  # In the background, it would slow the first page and the first edit.

    def look_at(self, number: int) -> Row:
        """A photo as it is now, also if its mask has just been painted."""
        with self._lock:
            entry = self.summary.rows[number].entry
            return self._measure(number, corrections_with_paint(self.folder, entry))

    def edit(self, number: int, request: EditRequest) -> Row:
        with self._lock, self.folder.editing:
            self._timer.cancel()
            try:
                row = self.look_at(number)
                edit = request.as_edit(row.record, partial(self._finisher.mask, row.entry))
                corrections = self.folder.add_edit(row.entry, row.record.shape, edit)
                twins = [own for own in self.summary.rows if own.entry.digest == row.entry.digest]
                for twin in twins:
                    self._measure(twin.number, corrections)
                return self.summary.rows[number]
            finally:
                self._write_later()

    def detail(self, number: int, rows: slice, columns: slice) -> np.ndarray | None:
        """A part of the photo itself, at most as large as a preview."""
        photo: Photo | None = self.photo(self.summary.rows[number].entry)
        if not photo or not (rows.start < rows.stop <= photo.shape[0]):
            return None
        if not columns.start < columns.stop <= photo.shape[1]:
            return None

        def read(part: slice) -> np.ndarray:
            return photo.viewed(slice(rows.start + part.start, rows.start + part.stop))[:, columns]

        shape = rows.stop - rows.start, columns.stop - columns.start
        return shrink_in_strips(read, shape, PREVIEW_SIDE)

    def write(self) -> None:
        """Brings the files up to date."""
        with self._writing:
            while self._unwritten:
                self._summaries_lag = True
                number = self._unwritten.pop()
                self._finisher.finish(self.look_at(number).entry)
            if self._summaries_lag:
                write_summaries(self.folder, self.summary)
                self._summaries_lag = False

    def close(self) -> None:
        self._timer.cancel()
        self.write()

    def _measure(self, number: int, corrections: Corrections) -> Row:
        row = self.summary.rows[number]
        if row.record.basis == self._finisher.basis(row.entry, corrections):
            return row
        measured = self._finisher.measure(row.entry, corrections, self.photo(row.entry), row.record)
        row = self.summary.update(number, measured.record)
        self._unwritten.add(number)
        self._write_later()
        return row

    def _write_later(self) -> None:
        self._timer.cancel()
        self._timer = threading.Timer(PAUSE, self._write_or_say)
        self._timer.start()

    def _write_or_say(self) -> None:
        try:
            self.write()
        except (InputError, OSError) as error:
            print(
                f"crack-mm: The corrections are saved, but not yet all files: {error}",
                file=sys.stderr,
            )
