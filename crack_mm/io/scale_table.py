"""The table that gives each photo's scale, as spreadsheets save it."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import charset_normalizer

from crack_mm.errors import InputError
from crack_mm.io.files import fold

MAX_BYTES = 64 << 20
COLUMNS = ("image", "mm_per_px")
_NUMBER = r"\+?((?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?)"
_SIZE = re.compile(rf"{_NUMBER}(?:\s*[x×]\s*{_NUMBER})?\s*(?:mm(?:/px)?)?")  # noqa: RUF001

PixelSize = tuple[float, float]


@dataclass(frozen=True)
class _Row:
    line: int
    image: str
    size: PixelSize


def read_scales(path: Path, photos: Sequence[Path]) -> tuple[dict[Path, PixelSize], list[str]]:
    """The pixel size of each photo that is listed, and the names that fit no photo."""
    by_ending = defaultdict(list)
    for photo in photos:
        parts = tuple(map(_plain, photo.parts))
        for start in range(len(parts)):
            by_ending[parts[start:]].append(photo)
            by_ending[(*parts[start:-1], _plain(photo.stem))].append(photo)

    chosen: dict[Path, _Row] = {}
    unused = []
    for row in _rows(path):
        found = _photos_named(row.image, by_ending)
        if len(found) > 1:
            raise InputError(
                f"{path}, line {row.line}: {row.image} may be {found[0]} or {found[1]}. Give its "
                "folder and its suffix too."
            )
        if not found:
            unused.append(row.image)
        elif (other := chosen.setdefault(found[0], row)).size != row.size:
            raise InputError(
                f"{path} gives {row.image} two scales, in lines {other.line} and {row.line}."
            )
    if not chosen:
        raise InputError(f"{path} gives no scale for any of the photos, such as {photos[0].name}.")
    return {photo: row.size for photo, row in chosen.items()}, unused


def _photos_named(name: str, by_ending: dict[tuple[str, ...], list[Path]]) -> list[Path]:
    """By the end of their path. A whole path from another machine counts as far as it agrees."""
    is_whole = bool(re.match(r"[/\\]|\w:", name))
    for spelling in (name, name.removeprefix("'")):  # That keeps `=1.jpg` from being a formula.
        parts = PurePosixPath(_plain(spelling).replace("\\", "/")).parts
        for start in range(len(parts) if is_whole else 1):
            if found := list(dict.fromkeys(by_ending.get(parts[start:], []))):
                return _outermost(found)
    return []


def _outermost(photos: list[Path]) -> list[Path]:
    """Beside `deck/1.jpg`, the name `1.jpg` is that of the photo in the folder above."""
    top = min(photos, key=lambda photo: len(photo.parts)).parent
    if all(photo.is_relative_to(top) for photo in photos):
        return [photo for photo in photos if photo.parent == top]
    return photos


def _rows(path: Path) -> list[_Row]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES >> 20} MiB, which no table of scales is.")
    encodings = ["utf_8", "utf_16", "cp1252"]
    text = str(charset_normalizer.from_path(path, cp_isolation=encodings, threshold=1).best())
    for delimiter in ",;\t|":
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        try:
            lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error:
            continue
        for index, (_, cells) in enumerate(lines):
            if set(COLUMNS) <= set(header := _as_header(cells)):
                rows = (_row(path, header, *line) for line in lines[index + 1 :])
                return [row for row in rows if row]
    raise InputError(f"{path} has no columns `image` and `mm_per_px`. Save such a table as CSV.")


def _plain(text: str) -> str:
    """Also without no-break spaces and full-width digits, which look like the usual ones."""
    return fold(unicodedata.normalize("NFKC", text))


def _as_header(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", _plain(cell)) for cell in cells]


def _row(path: Path, header: list[str], line: int, cells: list[str]) -> _Row | None:
    named = dict(zip(header, cells, strict=False))
    image, scale = (named.get(column, "") for column in COLUMNS)
    if not scale or _as_header(cells) == header:
        return None
    if any(cells[len(header) :]):
        raise InputError(f"{path}, line {line} has too many cells. Write decimals with a point.")
    number = _SIZE.fullmatch(_plain(scale).removeprefix("'"))
    sides = [float(side.replace(",", ".")) for side in number.groups() if side] if number else [0]
    if not image or not all(1e-9 < side < 1e9 for side in sides):
        raise InputError(
            f"{path}, line {line}: {image!r} and {scale!r} are not a photo and its millimetres a "
            "pixel, such as 0.25."
        )
    return _Row(line, image, (sides[0], sides[-1]))
