"""The page, a correction and the PDF, at the sizes of a large survey.

python benchmarks/reviewing.py PHOTO_FOLDER

The photos should show cracks. It needs Chromium on the PATH.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from large_photos import mosaic
from measuring import print_machine, run_python, seconds
from PIL import Image
from playwright.sync_api import Page, sync_playwright
from pypdf import PdfReader

from crack_mm.io.listing import list_files
from crack_mm.io.photos import read_photo
from crack_mm.results import stored
from crack_mm.results.folder import ResultFolder
from crack_mm.results.run import Entry
from crack_mm.survey.finishing import Finisher

SHOWN = "review.requests.then(() => new Promise(requestAnimationFrame))"


@contextmanager
def served(results: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "crack_mm", "review", results, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def repeated(results: Path, target: Path, count: int, own_pictures: bool) -> Path:
    """A survey of `count` photos, which are those of `results` over and over."""
    old, new = ResultFolder(results), ResultFolder(target)
    run = old.read_run()
    finisher, entries = Finisher(new, run, lambda _: None), []
    for number in range(count):
        source = run.entries[number % len(run.entries)]
        name = f"{number // 100}/{number}"
        entry = replace(source, label=f"{name}.jpg", name=f"{name}.png")
        entries.append(replace(entry, digest=stored.digest_of(name)) if own_pictures else entry)
        copy_files(old, source, new, entries[-1])
        basis = finisher.basis(entries[-1], new.corrections(entries[-1]))
        record = replace(old.record(source), basis=basis, photo=entries[-1].digest)
        stored.save_sealed(new.path("records", entries[-1]), record)
    new.write_run(replace(run, entries=entries))
    return target


def copy_files(old: ResultFolder, source: Entry, new: ResultFolder, entry: Entry) -> None:
    for kind in ("masks", "overlays", "previews", "predictions"):
        if not (path := new.path(kind, entry)).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.hardlink_to(old.path(kind, source))


def corrections(page: Page, link: str) -> None:
    """From the key to the page's word that it is saved and measured."""
    page.goto(f"{link}#photo=0")
    page.evaluate("review.requests")
    sketch = "review.points = [[500, 500], [1500, 700], [900, 1400]]"
    steps = dict(reject="]r", confirm="]c", draw="d\n", leave_out="l\n", check="k", undo="u")
    for name, keys in steps.items():
        for key in keys[:-1]:
            page.keyboard.press(key)
        page.evaluate(sketch)
        page.wait_for_timeout(400)
        start = time.perf_counter()
        page.keyboard.press(keys[-1])
        page.evaluate(SHOWN)
        taken = time.perf_counter() - start
        print(f"  {name}: {taken:.2f} s. {page.locator('#status').text_content()}")


def until_usable(page: Page, link: str) -> float:
    def load() -> None:
        page.goto(link, wait_until="commit")
        page.locator("#photos tbody a").first.click()
        page.locator("#crack-list button").first.wait_for()

    return seconds(load)


def main(folder: Path, work: Path, page: Page) -> None:
    photos = list(map(read_photo, list_files(folder)))
    (work / "in").mkdir()
    for number in range(3):
        Image.fromarray(mosaic(photos, number)).save(work / f"in/{number}.jpg", quality=92)
    flags = "--mm-per-px=0.5", "--width-classes=1,3"
    run_python("-m", "crack_mm", "predict", work / "in", "--out", work / "out", *flags)

    many = repeated(work / "out", work / "500", 500, own_pictures=True)
    for name in ("r.pdf", "r.html", "r.dxf", "r.geojson"):
        taken, _ = run_python("-m", "crack_mm", "report", many, work / name)
        print(f"500 photos as {name}: {taken:.1f} s, {(work / name).stat().st_size / 1e6:.0f} MB")
    text = "".join(sheet.extract_text() for sheet in PdfReader(work / "r.pdf").pages)
    print(f"The PDF shows {text.count('Not reviewed.')} photos")

    many = repeated(work / "out", work / "10000", 10_000, own_pictures=False)
    start = time.perf_counter()
    with served(many) as link:
        print(f"10,000 photos: `review` starts in {time.perf_counter() - start:.1f} s")
        print(f"  Its page is usable after {until_usable(page, link):.1f} s")
    count = len((many / "cracks.csv").read_bytes().splitlines()) - 1
    taken = until_usable(page, (many / "report.html").as_uri())
    print(f"  report.html, with {count:,} cracks, is usable after {taken:.1f} s")

    print("Corrections on 12 megapixels:")
    with served(work / "out") as link:
        corrections(page, link)


if __name__ == "__main__":
    print_machine()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        main(Path(sys.argv[1]), Path(scratch), browser.new_page())
