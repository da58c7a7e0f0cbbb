"""Finding the pictures among a command's inputs, and naming all that is passed over."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from crack_mm.errors import InputError, listing
from crack_mm.io.files import as_text, below_common_folder, output_names
from crack_mm.io.formats import is_companion, is_image
from crack_mm.io.listing import walk
from crack_mm.io.scale_table import read_scales
from crack_mm.measurement.measuring import Measuring
from crack_mm.measurement.scale import Scale


@dataclass(frozen=True)
class Item:
    """An input, with its path below the common folder and the `.png` name of its results."""

    path: Path
    label: str
    name: Path


@dataclass
class Inputs:
    """`failures` has a message for each folder that cannot be opened, by its label."""

    items: list[Item]
    notes: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)

    def measurings(self, measuring: Measuring, scales: Path | None) -> dict[Path, Measuring]:
        """For each picture, with the scale that a table gives it."""
        paths = [item.path for item in self.items]
        sizes, unused = read_scales(scales, paths) if scales else ({}, [])
        self.notes += [f"{name} is in the table of scales, but is no input." for name in unused]
        own = {path: replace(measuring, given=Scale("table", size)) for path, size in sizes.items()}
        return {path: own.get(path, measuring) for path in paths}


def find_inputs(inputs: Sequence[Path]) -> Inputs:
    inputs = [Path(os.path.abspath(path.expanduser())) for path in inputs]  # noqa: PTH100 (links stay)
    folders = [path if path.is_dir() else path.parent for path in inputs]
    pictures: list[Path] = []
    passed: dict[Path, str] = {}
    barred: dict[Path, str | None] = {}
    for path in inputs:
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        pictures += _search(path, passed, barred) if path.is_dir() else [path]

    def labels(paths: Sequence[Path]) -> list[str]:
        return [as_text(path.as_posix()) for path in below_common_folder(paths, folders)]

    paths = _each_once(pictures)
    passed = {path: passed[path] for path in sorted(passed.keys() - set(paths))}
    notes = [f"{name} {why}" for name, why in zip(labels([*passed]), passed.values(), strict=True)]
    failures = {
        name: f"{name} cannot be opened ({why})."
        for name, why in zip(labels([*barred]), barred.values(), strict=True)
    }
    if not paths:
        where = ", ".join(map(str, inputs))
        raise InputError(
            f"{where} holds no images.\n{listing([*failures.values(), *notes])}".strip()
        )
    return Inputs(
        list(map(Item, paths, labels(paths), output_names(paths, folders))), notes, failures
    )


def _search(folder: Path, passed: dict[Path, str], barred: dict[Path, str | None]) -> list[Path]:
    found, pictures = walk(folder), []
    for path in found.files:
        if is_image(path):
            pictures.append(path)
        elif not is_companion(path):
            passed[path] = "is not a picture in a format that is read. Save it as JPEG or TIFF."
    for path in found.skipped:
        if any(map(is_image, walk(path).files if path.is_dir() else [path])):
            passed[path] = "is hidden or a work folder. To have it read, name it as an input."
    barred |= {Path(error.filename): error.strerror for error in found.unreadable}
    return pictures


def _each_once(paths: list[Path]) -> list[Path]:
    """A file that links lead to counts once, by its own name if that is among them."""
    kept: dict[str, Path] = {}
    for path in sorted(set(paths)):
        target = os.path.realpath(path)
        if target not in kept or str(path) == target:
            kept[target] = path
    return sorted(kept.values())
