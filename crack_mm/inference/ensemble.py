"""Several models as one: the mean of their maps."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import tee
from statistics import mean

import numpy as np

from crack_mm.inference.card import ModelCard
from crack_mm.inference.pipeline import Pipeline
from crack_mm.ops import Shape
from crack_mm.ops.bitmask import ReadRows


class Ensemble:
    """Answers as a `Pipeline` does. Each member keeps its own tiles, zooms and views."""

    def __init__(self, members: Sequence[Pipeline]) -> None:
        self.members = members
        self.card = joint_card([member.card for member in members])
        self.tta = members[0].tta

    @property
    def backend_name(self) -> str:
        return _list_once((member.backend_name for member in self.members), "; ") or ""

    def maps(self, photos: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        count = len(self.members)
        copies = [photos] * count if isinstance(photos, list) else tee(photos, count)
        streams = [member.maps(own) for member, own in zip(self.members, copies, strict=True)]
        return map(_mean, zip(*streams, strict=True))

    def bands(self, shape: Shape, read_rows: ReadRows) -> Iterator[np.ndarray]:
        """The members' strips differ in height, so each waits for the rows of the others."""
        streams = [member.bands(shape, read_rows) for member in self.members]
        waiting = [np.zeros((0, shape[1]), np.float32) for _ in streams]
        rows_left = shape[0]
        while rows_left:
            waiting = [w if len(w) else next(s) for w, s in zip(waiting, streams, strict=True)]
            rows = min(map(len, waiting))
            yield _mean([band[:rows] for band in waiting])
            waiting = [band[rows:] for band in waiting]
            rows_left -= rows


def combine(members: Sequence[Pipeline]) -> Pipeline | Ensemble:
    return members[0] if len(members) == 1 else Ensemble(members)


def joint_card(cards: Sequence[ModelCard]) -> ModelCard:
    """What holds for the mean of these models. Its tiles and views are the first one's."""
    first, *others = cards
    if not others:
        return first
    return replace(
        first,
        name=" + ".join(card.name or "unnamed" for card in cards),
        threshold=mean(card.threshold for card in cards),
        centrelines=any(card.centrelines for card in cards),
        trained_on=_list_once((card.trained_on for card in cards), " + "),
        photos=sorted({photo for card in cards for photo in card.photos}),
        credits=_list_once((card.credits for card in cards), " ") or "",
    )


def _mean(maps: Sequence[np.ndarray]) -> np.ndarray:
    return np.stack(maps).mean(axis=0)


def _list_once(texts: Iterable[str | None], separator: str) -> str | None:
    return separator.join(dict.fromkeys(filter(None, texts))) or None
