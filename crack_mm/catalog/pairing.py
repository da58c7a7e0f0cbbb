"""Matching photos with their label files by name."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from crack_mm.io.files import fold, folder_words

LABEL_ENDING = re.compile(r"[ _.-](masks?|gt|labels?|lab|seg)$")
Files = dict[Path, Path]  # Each file, with its path relative to the folder that was searched.
Key = tuple[tuple[str, ...], str]


@dataclass
class Pairing:
    """`rivals` lists, for each photo whose partner is in doubt, the files that share its name."""

    pairs: dict[Path, Path] = field(default_factory=dict)
    lone_photos: list[Path] = field(default_factory=list)
    lone_labels: list[Path] = field(default_factory=list)
    rivals: dict[Path, list[Path]] = field(default_factory=dict)

    def doubt(self, photo: Path) -> str:
        names = ", ".join(map(str, self.rivals[photo]))
        return f"{photo} cannot be paired, as these share a name: {names}. Rename or remove one."


def pair_files(photos: Files, labels: Files) -> Pairing:
    """Gives each photo its label.

    Partners share a stem, and those words of their folders that occur on both sides. So
    `train_img/1.jpg` gets `train_lab/1_mask.png`, and never `test_lab/1.png`.
    """
    shared = _all_words(photos) & _all_words(labels)
    photos_by_key: dict[Key, list[Path]] = defaultdict(list)
    for photo, relative in photos.items():
        for stem in {fold(relative.stem), fold(relative.name)}:
            photos_by_key[_context(relative, shared), stem].append(photo)

    pairing = Pairing()
    claims: dict[Path, list[Path]] = defaultdict(list)
    for label, relative in labels.items():
        keys = [(_context(relative, shared), stem) for stem in _stems(relative)]
        partners = next((photos_by_key[key] for key in keys if key in photos_by_key), [])
        if not partners:
            pairing.lone_labels.append(label)
        for photo in partners:
            claims[photo] += [label, *(other for other in partners if other != photo)]
    for photo in photos:
        if len(claims[photo]) == 1:
            pairing.pairs[photo] = claims[photo][0]
        elif claims[photo]:
            pairing.rivals[photo] = claims[photo]
        else:
            pairing.lone_photos.append(photo)
    return pairing


def _all_words(files: Files) -> set[str]:
    return {word for relative in files.values() for word in folder_words(relative)}


def _context(relative: Path, shared: set[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word for word in folder_words(relative) if word in shared))


def _stems(relative: Path) -> list[str]:
    """The names that a label may stand for, the most literal first."""
    stem = fold(relative.stem)
    return [stem, LABEL_ENDING.sub("", stem)]
