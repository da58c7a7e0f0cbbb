"""Centre-line pixels as branches: ordered runs between tips and junctions."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from crack_mm.measurement.skeleton import Skeleton

PRUNINGS = 4  # A spur may fork, and shows as one only once its own spurs are gone.


@dataclass(frozen=True)
class Branch:
    """Indices into a `Skeleton`, in order. Branches that meet share their end pixel."""

    pixels: np.ndarray

    @property
    def ends(self) -> tuple[int, int]:
        return int(self.pixels[0]), int(self.pixels[-1])


def trace_branches(skeleton: Skeleton) -> list[Branch]:
    """Without the spurs that corners and ragged edges grow."""
    links = _links(skeleton.rows, skeleton.columns)
    branches = _walk(links, len(skeleton.rows))
    for _ in range(PRUNINGS):
        spurs = _spurs(branches, skeleton.width)
        if not spurs:
            break
        gone = np.zeros(len(skeleton.rows), bool)
        gone[np.concatenate(spurs)] = True
        links = links[:, ~gone[links].any(axis=0)]
        branches = _walk(links, len(skeleton.rows))
    return branches


def _links(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """(2, L) neighbouring pixels. A diagonal that only cuts a corner is left out."""
    stride = int(columns.max(initial=0)) + 2
    keys = rows * stride + columns
    found, there = {}, {}
    for step in (-1, 1, stride - 1, stride, stride + 1):
        found[step] = np.searchsorted(keys, keys + step).clip(max=len(keys) - 1)
        there[step] = keys[found[step]] == keys + step
    for side in (-1, 1):
        there[stride + side] &= ~(there[stride] | there[side])
    del there[-1]
    return np.hstack([[np.flatnonzero(kept), found[step][kept]] for step, kept in there.items()])


def _walk(links: np.ndarray, count: int) -> list[Branch]:
    starts, others = np.r_[links[0], links[1]], np.r_[links[1], links[0]]
    degree = np.bincount(starts, minlength=count)
    # Inside a branch, the next pixel is the sum of both neighbours less the last one.
    neighbours = np.bincount(starts, others, count).astype(np.int64).data
    is_open = degree == 2
    still_open = is_open.data

    def follow(start: int, here: int) -> np.ndarray:
        run = [start, here]
        while still_open[here]:
            still_open[here] = False
            here = neighbours[here] - run[-2]
            run.append(here)
        return np.array(run)

    runs = []
    for start, here in np.c_[starts, others][degree[starts] != 2].tolist():
        if still_open[here] or (degree[here] != 2 and start < here):
            runs.append(follow(start, here))
    for start, here in np.c_[starts, others][is_open[starts]].tolist():  # Rings have no end.
        if still_open[start]:
            still_open[start] = False
            runs.append(follow(start, here))
    return [Branch(part) for run in runs for part in _opened(run)]


def _opened(run: np.ndarray) -> list[np.ndarray]:
    middle = len(run) // 2
    return [run[: middle + 1], run[middle:]] if run[0] == run[-1] else [run]


def _spurs(branches: list[Branch], width: np.ndarray) -> list[np.ndarray]:
    """The pixels, but for the junction's, of branches that barely leave the crack's body."""
    meeting = Counter(end for branch in branches for end in branch.ends)
    short: dict[int, list[np.ndarray]] = {}
    for branch in branches:
        root, *outer = branch.pixels if meeting[branch.ends[1]] == 1 else branch.pixels[::-1]
        if meeting[outer[-1]] == 1 and meeting[root] > 2 and len(outer) <= 0.8 * width[root] + 1.5:
            short.setdefault(root, []).append(np.array(outer))
    # A blob is all spurs, and keeps its two longest.
    return [
        spur
        for root, spurs in short.items()
        for spur in sorted(spurs, key=len)[: -2 if len(spurs) == meeting[root] else None]
    ]
