"""The tables and the page of a results folder, and reading such a folder back."""

from crack_mm.errors import InputError
from crack_mm.io.photos import Photo
from crack_mm.progress import progress_bar
from crack_mm.report.html import write_page
from crack_mm.report.summary import Summary
from crack_mm.report.table import write_cracks, write_images
from crack_mm.results.folder import ResultFolder
from crack_mm.results.migration import is_format_1, open_run
from crack_mm.results.painting import corrections_with_paint
from crack_mm.results.records import Record
from crack_mm.results.run import Entry, Run
from crack_mm.survey.finishing import Finisher


def write_summaries(folder: ResultFolder, summary: Summary) -> None:
    folder.set_aside(folder.changed_summaries(summary.run))
    try:
        write_cracks(folder.root / "cracks.csv", (c for row in summary.rows for c in row.cracks))
        write_images(folder.root / "images.csv", summary)
        write_page(folder, summary)
    finally:
        summary.run.summaries = folder.summary_digests()
        folder.write_run(summary.run)


def open_found_photo(folder: ResultFolder, entry: Entry) -> Photo | None:
    source = folder.find_photo(entry)
    return Photo.open(source) if source else None


def read_summary(folder: ResultFolder, owned: bool = False) -> Summary:
    """With every correction so far. In a folder that is `owned`, the files catch up too."""
    run = _finished_run(folder, owned)
    finisher = Finisher(folder, run, lambda entry: open_found_photo(folder, entry))

    def current(entry: Entry) -> Record:
        if record := finisher.finished(entry):
            return record
        if owned:
            return finisher.finish(entry)
        corrections = corrections_with_paint(folder, entry, keep=False)
        return finisher.measure(entry, corrections, finisher.open_photo(entry)).record

    # A photo that failed for its painted mask may have been mended since.
    entries = [e for e in run.entries if e.label not in run.failures or folder.record(e)]
    records = {}
    with progress_bar("Reading results", len(entries)) as advance:
        for entry, record in zip(entries, map(current, entries), strict=True):
            records[entry] = record
            run.failures.pop(entry.label, None)
            advance(1)
    return Summary(run, records)


def _finished_run(folder: ResultFolder, owned: bool) -> Run:
    if is_format_1(folder) and not owned:
        with folder.owned():
            open_run(folder)
    run = open_run(folder)
    if not run.is_finished:
        raise InputError(
            f"`crack-mm predict` has not finished in {folder.root}. Run it to its end."
        )
    return run
