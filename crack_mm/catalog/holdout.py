"""A seeded validation split that keeps the crops of one photo together."""

import hashlib
import re
from collections import defaultdict
from dataclasses import replace

from crack_mm.catalog.examples import Catalog, Example, Settings, Split
from crack_mm.errors import InputError
from crack_mm.io.files import fold

_EXPORT_HASH = re.compile(r"(_(jpe?g|png))?\.rf\.\w+$")
_NAMED_PIECE = re.compile(r"[ _-](crop|tile|patch|aug|flip|rot|copy)(ped|ated)?([\W_\d].*|[hv])?$")
# A short number ends a piece's name only if a number precedes it: IMG_0042 is a whole photo.
_NUMBERED_PIECE = re.compile(r"(?<=\d)(([_-]+[rcxy]?\d{1,5})| ?\(\d+\))+$")


def source_photo(stem: str, pattern: str | None = None) -> str:
    """The name of the photo that a file was cut from; `pattern` captures it in its first group."""
    if pattern is None:
        return _NUMBERED_PIECE.sub("", _NAMED_PIECE.sub("", _EXPORT_HASH.sub("", fold(stem))))
    try:
        match = re.match(pattern, stem)
    except re.error as error:
        raise InputError(f"`group` is no regular expression: {error}") from error
    if not match or not match.groups():
        raise InputError(f"`group` is {pattern!r}, which captures nothing in the name {stem!r}.")
    return match[1]


def _group(examples: list[Example], pattern: str | None) -> dict[str, list[Example]]:
    """The examples by source photo. In doubt they stay together, if a hold-out is still possible.

    `bridge_3` and `bridge/3` may be a crop of `bridge`, or the third photo of it. If the names
    without their numbers fall into several groups, those groups are used.
    """
    numbered: dict[str, list[Example]] = defaultdict(list)
    named: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        source = source_photo(example.photo.stem, pattern)
        numbered[source].append(example)
        name = re.sub(r"^(crop|tile|patch)$", "", source.rstrip("0123456789 _-()"))
        named[name or example.photo.parent.name].append(example)
    several = len(named) >= 3 and max(map(len, named.values())) <= len(examples) / 2
    return named if several and pattern is None else numbered


def hold_out(catalog: Catalog, settings: Settings) -> Catalog:
    """Moves whole groups from `train` to `val`, unless there is a `val` or only one group."""
    if not settings.holdout or "val" in catalog.splits or "train" not in catalog.splits:
        return catalog
    train = catalog.splits["train"]
    groups = _group(train.examples, settings.group)

    def rank(group: str) -> bytes:
        # A hash, not a shuffle: adding photos then leaves the order of the others as it was.
        return hashlib.sha256(ascii((settings.holdout_seed, group)).encode()).digest()

    wanted = settings.holdout * len(train.examples)
    held: list[Example] = []
    for group in sorted(groups, key=rank):
        if abs(len(held) + len(groups[group]) - wanted) < abs(len(held) - wanted):
            held += groups[group]
    if len(groups) > 1 and not held:
        held = groups[min(groups, key=lambda group: (len(groups[group]), rank(group)))]
    if len(held) in (0, len(train.examples)):
        return catalog
    photos = {example.photo for example in held}
    kept = replace(
        train,
        examples=[example for example in train.examples if example.photo not in photos],
        expected=train.expected and train.expected - len(held),
    )
    val = Split([example for example in train.examples if example.photo in photos])
    return replace(catalog, splits={"train": kept, "val": val} | catalog.splits | {"train": kept})
