"""Random histories of a survey, after which every correction must be in the totals."""

import random
import shutil
from contextlib import closing, suppress
from pathlib import Path

import pytest

from crack_mm.cli import main
from crack_mm.errors import InputError
from crack_mm.io.sources import Source
from crack_mm.results.folder import ResultFolder
from crack_mm.review.requests import EditRequest
from crack_mm.review.session import Session
from tests.layouts import save
from tests.surveys import lengths, paint, table, use_ink, wall

FLAGS = [[], [], ["--model=bold"], ["--threshold=0.7"], ["--save-maps"], ["--min-length=9"]]
NAMES = [f"{folder}/{name}.png" for folder in ("a", "b", "a/c") for name in "xyz"]


class Killed(BaseException):
    pass


class History:
    """`expected` has the length of a crack that a person has added, by the photo's digest."""

    def __init__(self, seed, monkeypatch):
        self.random, self.monkeypatch = random.Random(seed), monkeypatch
        self.folder, self.expected, self.seeds = ResultFolder(Path("out")), {}, iter(range(999))
        self.lengths = iter(range(30, 115))

    def photos(self):
        return sorted(Path("in").rglob("*.png"))

    def any_name(self):
        path = Path("in", self.random.choice(NAMES))
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def add(self):
        save(self.any_name(), wall(next(self.seeds)))

    def copy(self):
        with suppress(shutil.SameFileError):
            shutil.copy(self.random.choice(self.photos()), self.any_name())

    def rename(self):
        self.random.choice(self.photos()).replace(self.any_name())

    def lose_records(self):
        if self.folder.read_run().is_finished:
            shutil.rmtree("out/records", ignore_errors=True)

    def paint(self):
        entries = self.folder.read_run().entries
        entry = self.random.choice(entries)
        twins = [other for other in entries if other.digest == entry.digest]
        if len(twins) == 1 and self.folder.path("masks", entry).exists():
            self.expected[entry.digest] = next(self.lengths)
            paint(self.folder.path("masks", entry), self.expected[entry.digest])

    def draw(self):
        with suppress(InputError), closing(Session(self.folder)) as session:
            row = self.random.choice(session.summary.rows)
            length = next(self.lengths)
            area = (0, 120), (239, 120), (239, 159), (0, 159)
            session.edit(row.number, EditRequest("leave_out", points=area))
            session.edit(row.number, EditRequest("draw", points=((20, 132), (15 + length, 132))))
            self.expected[row.entry.digest] = length

    def arguments(self):
        folder = self.random.choice([Path("in"), self.random.choice(self.photos()).parent])
        return ["predict", str(folder), "--out=out", *self.random.choice(FLAGS)]

    def kill(self):
        """From a random change on, the disk takes no more."""
        left = iter(range(self.random.randrange(40)))

        def dying(change):
            def changed(*arguments, **options):
                if next(left, None) is None:
                    raise Killed
                return change(*arguments, **options)

            return changed

        with self.monkeypatch.context() as patch, suppress(Killed):
            for name in ("replace", "rename", "unlink"):
                patch.setattr(Path, name, dying(getattr(Path, name)))
            main(self.arguments())

    def predict(self):
        assert main(self.arguments()) == 0
        entries = self.folder.read_run().entries
        assert self.expected.keys() <= {entry.digest for entry in entries}
        corrected = {row["image"] for row in table("images") if row["corrected"] == "True"}
        for entry in entries:
            assert (entry.label in corrected) == (entry.digest in self.expected)
            if entry.digest in self.expected:
                assert lengths(entry.label)[-1] == self.expected[entry.digest]
            if not entry.is_missing:
                assert Source(self.folder.find_photo(entry).path).digest() == entry.digest


@pytest.mark.parametrize("seed", range(12))
def test_no_correction_is_ever_lost(seed, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    use_ink(monkeypatch)
    history = History(seed, monkeypatch)
    steps = ["add", "copy", "rename", "lose_records", "draw", *["paint", "kill", "predict"] * 2]
    for step in ["add", "add", "predict", "paint", *history.random.choices(steps, k=30), "predict"]:
        getattr(history, step)()
    assert history.expected
