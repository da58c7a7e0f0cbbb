"""From a model's marks to cracks: pieces are joined, and what is left doubtful is dropped."""

import math
from dataclasses import dataclass

import numpy as np

from crack_mm.measurement.joining import Bridge, join_pieces
from crack_mm.measurement.skeleton import Skeleton, find_skeleton
from crack_mm.ops.bitmask import BitMask, row_bands

MIN_CONFIDENCE = 0.5
SURE = 0.45  # A pixel is sure if it is this share of the way from the threshold to 1.
# In pixels, on a photo whose diagonal is `USUAL_DIAGONAL`.
LONGEST_GAP = 18
SURE_LENGTH = 55  # This much sure centre line gives a confidence of one half.
USUAL_DIAGONAL = 700
LARGEST_FACTOR = 2

Rating = tuple[int, int, float]  # The x and y of a pixel on a crack's centre line, and confidence.


@dataclass(frozen=True)
class Assembled:
    """`strongest` is the highest confidence of any crack, kept or dropped, or else 0."""

    mask: BitMask
    ratings: list[Rating]
    strongest: float


class Assembler:
    """Takes a map of probabilities in strips, and keeps three bits of each pixel."""

    def __init__(self, shape: tuple[int, int], threshold: float) -> None:
        self.threshold = threshold
        self.marked, self.sure, self.no_data = BitMask(shape), BitMask(shape), BitMask(shape)

    def append(self, band: np.ndarray, no_data: np.ndarray | None = None) -> None:
        self.marked.append(band > self.threshold)
        self.no_data.append(np.zeros(band.shape, bool) if no_data is None else no_data)
        self.sure.append(band > self.threshold + SURE * (1 - self.threshold))

    def finish(self, min_confidence: float = MIN_CONFIDENCE) -> Assembled:
        # The same crack covers more pixels of a larger photo, but an orthomosaic is only wider.
        factor = math.sqrt(math.hypot(*self.marked.shape) / USUAL_DIAGONAL)
        factor = min(factor, LARGEST_FACTOR)
        skeleton = find_skeleton(self.marked)
        groups, bridges = join_pieces(skeleton, factor * LONGEST_GAP, self.no_data)
        group = groups[skeleton.piece]
        sure = np.bincount(group, self.sure.at_points(skeleton.rows, skeleton.columns), len(groups))
        confidence = sure / (sure + factor * SURE_LENGTH)
        kept = (confidence >= min_confidence)[groups]
        mask = _draw(self.marked, skeleton, kept, [b for b in bridges if kept[b.piece]])
        ratings = [
            (int(skeleton.columns[at]), int(skeleton.rows[at]), round(confidence[group[at]], 3))
            for at in _middles(group)
            if kept[group[at]]
        ]
        return Assembled(mask, ratings, round(float(confidence.max(initial=0)), 3))


def _middles(group: np.ndarray) -> list[int]:
    """For each group, the index of the point that is halfway through it in reading order."""
    order = group.argsort(kind="stable")
    _, first, count = np.unique(group[order], return_index=True, return_counts=True)
    return order[first + count // 2].tolist()


def _draw(marked: BitMask, skeleton: Skeleton, kept: np.ndarray, bridges: list[Bridge]) -> BitMask:
    """The `kept` pieces with their bridges, so that each connected part is one crack."""
    mask = BitMask(marked.shape)
    for rows, owners in zip(row_bands(marked.shape), skeleton.owners, strict=True):
        band = marked[rows]
        band[band] = kept[owners]
        mask.append(band)
    for bridge in bridges:
        mask.set_points(bridge.rows, bridge.columns)
    return mask
