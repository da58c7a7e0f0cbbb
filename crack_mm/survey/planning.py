"""Making a results folder ready for a run, so that nothing in it is lost.

The order matters, since a run can be killed anywhere: painted masks become corrections, then what
is in the way is set aside, and only then does the run file change.
"""

from dataclasses import replace
from pathlib import Path

from crack_mm.errors import InputError, listing
from crack_mm.io.files import as_text, fold, marked_name
from crack_mm.io.formats import is_image
from crack_mm.io.listing import RUN_FILE
from crack_mm.io.sources import Source
from crack_mm.measurement.measuring import Measuring
from crack_mm.progress import map_ahead, progress_bar
from crack_mm.results import stored
from crack_mm.results.folder import FOLDERS, PAGE, SUMMARIES, ResultFolder
from crack_mm.results.migration import adopt, open_run
from crack_mm.results.painting import corrections_with_paint
from crack_mm.results.run import Entry, Place, Run, from_url, to_url
from crack_mm.survey.inputs import Inputs, Item


def refuse_to_overwrite(folder: ResultFolder, inputs: Inputs) -> None:
    if folder.root.exists() and not folder.root.is_dir():
        raise InputError(f"--out names the file {folder.root}. Name a folder.")
    for parent in {item.path.parent for item in inputs.items}:
        if folder.holds(parent):
            raise InputError(f"{parent} is where results would go. Choose another --out.")
    taken = [path for name in (*FOLDERS, *SUMMARIES) if (path := folder.root / name).exists()]
    if taken and not (folder.root / RUN_FILE).exists():
        raise InputError(f"{taken[0]} was not written by this command. Choose another --out.")


def list_photos(
    folder: ResultFolder, run: Run, inputs: Inputs, measurings: dict[Path, Measuring]
) -> None:
    """Fills in the run's entries, failures and notes."""

    def look(item: Item) -> tuple[Entry, int] | str:
        try:
            source = Source(item.path)
            digest = source.digest()
        except (InputError, OSError) as error:
            return as_text(str(error).replace(str(item.path), item.label))
        entry = Entry(
            label=item.label,
            name=to_url(item.name.with_suffix(".tif" if source.in_strips else ".png")),
            digest=digest,
            paths=folder.paths_to(item.path),
            measuring=measurings[item.path],
            exif=source.exif,
            place=Place.of(source.georeference),
        )
        return entry, source.header.pictures

    run.notes, run.failures = list(inputs.notes), dict(inputs.failures)
    with progress_bar("Opening photos", len(inputs.items)) as advance:
        for item, found in zip(inputs.items, map_ahead(look, inputs.items), strict=True):
            advance(1)
            if isinstance(found, str):
                run.failures[item.label] = found
                continue
            entry, pictures = found
            run.entries.append(entry)
            if pictures > 1:
                run.notes.append(f"{item.label} holds {pictures} pictures. Only the first is read.")


def prepare(folder: ResultFolder, run: Run) -> None:
    """Adds to the run the corrected photos that are not among its inputs, and starts it."""
    if (folder.root / RUN_FILE).exists():
        for name in FOLDERS:
            for partial in list((folder.root / name).rglob(".partial-*")):
                partial.unlink()
        _take_over(folder, open_run(folder), run)
    folder.write_run(run)


def _take_over(folder: ResultFolder, old: Run, run: Run) -> None:
    refusals = _keep_paint(folder, old.entries)
    corrected = [entry for entry in old.entries if folder.corrections(entry).standing]
    inputs = list(run.entries)
    adopted = {e.name: adopt(folder, e, inputs) for e in corrected if e.size is not None}
    _keep_corrected(folder, run, [adopted.get(entry.name, entry) for entry in corrected])

    before = {_identity(adopted.get(entry.name, entry)) for entry in old.entries}
    same_settings = old.settings == run.settings
    staying = {
        _identity(entry)
        for entry in run.entries
        if (same_settings or entry.is_missing or entry.name in adopted)
        and (_identity(entry) in before or entry.is_missing)
        and not _has_lost_corrections(folder, entry)
    }
    if stuck := [why for entry, why in refusals.items() if _identity(entry) not in staying]:
        raise InputError(f"These corrections cannot be carried over:\n{listing(stuck)}")

    leaving = [e for e in old.entries if _identity(adopted.get(e.name, e)) not in staying]
    arriving = [entry for entry in run.entries if _identity(entry) not in staying]
    in_the_way = [path for entry in leaving + arriving for path in folder.named_files(entry)]
    needed = {entry.digest for entry in run.entries if same_settings or entry.is_missing}
    for entry in (entry for entry in leaving if entry.digest not in needed):
        in_the_way += [folder.path(kind, entry) for kind in ("previews", "predictions")]
    in_the_way += [folder.root / name for name in (*SUMMARIES, PAGE) if leaving]
    folder.set_aside(in_the_way + folder.changed_summaries(old))
    for name in SUMMARIES:  # An interrupted run must not leave the last one's report.
        (folder.root / name).unlink(missing_ok=True)
    run.notes += _stray_masks(folder, run)


def _identity(entry: Entry) -> tuple[str, str]:
    return entry.name, entry.digest


def _keep_paint(folder: ResultFolder, entries: list[Entry]) -> dict[Entry, str]:
    """Returns the message for each painted mask that cannot be read."""
    refusals = {}
    with progress_bar("Looking for corrections", len(entries)) as advance:
        for entry in entries:
            folder.corrections(entry)  # A damaged file of them stops the run.
            try:
                corrections_with_paint(folder, entry)
            except InputError as error:
                refusals[entry] = str(error)
            advance(1)
    return refusals


def _has_lost_corrections(folder: ResultFolder, entry: Entry) -> bool:
    """If their file is gone, the mask is the last copy of them."""
    if folder.path("corrections", entry).exists():
        return False
    record = folder.record(entry)
    return bool(record and record.is_corrected)


def _keep_corrected(folder: ResultFolder, run: Run, corrected: list[Entry]) -> None:
    """They keep their own scale, since a flag is about the inputs of its command."""
    digests, labels = {e.digest for e in run.entries}, {e.label for e in run.entries}
    labels |= run.failures.keys()
    names = {fold(entry.name[:-4]) for entry in run.entries}
    for old in corrected:
        if old.digest in digests:
            continue
        source = folder.find_photo(old)
        entry = replace(old, is_missing=not source)
        if source:
            entry = replace(entry, paths=folder.paths_to(source.path))
        while entry.label in labels:
            entry = replace(entry, label=f"{entry.label} (earlier)")
        if fold(entry.name[:-4]) in names:
            entry = replace(entry, name=to_url(marked_name(from_url(old.name), old.digest[:8])))
            if record := folder.record(old):  # Without the photo, only this knows the widths.
                stored.save_sealed(folder.path("records", entry), record)
        digests.add(entry.digest)
        labels.add(entry.label)
        run.entries.append(entry)
        where = folder.path("corrections", entry).relative_to(folder.root).as_posix()
        run.notes.append(
            f"{entry.label} is {'no input' if source else 'gone or changed'}, but stays in the "
            f"results for its corrections. To drop them, remove {where}."
        )


def _stray_masks(folder: ResultFolder, run: Run) -> list[str]:
    """A correction that was saved under another name or suffix would be lost without a word."""
    ours = {folder.path("masks", entry) for entry in run.entries}
    found = sorted(set((folder.root / "masks").rglob("[!.]*")) - ours)
    names = [as_text(p.relative_to(folder.root).as_posix()) for p in found if is_image(p)]
    return [f"{name} is not measured. Save a correction over the mask itself." for name in names]
