"""Finding the gaps at which one crack has come out in pieces. Points are complex: x + iy."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from crack_mm.measurement.skeleton import Skeleton
from crack_mm.ops.bitmask import BitMask
from crack_mm.ops.groups import Groups

AHEAD = math.cos(math.radians(50))  # A crack goes on within this angle of its tip's direction.
BESIDE = 0.2  # Within this share of the longest gap, any direction will do.
TIP_LENGTH = 12  # The stretch of centre line that gives a tip its direction, in pixels.
SHORTEST = 4  # A piece with fewer pixels of centre line has no direction.


@dataclass(frozen=True)
class Bridge:
    """The pixels of a straight line from a tip of `piece` to another piece."""

    rows: np.ndarray
    columns: np.ndarray
    piece: int


def join_pieces(
    skeleton: Skeleton, longest_gap: float, no_data: BitMask
) -> tuple[np.ndarray, list[Bridge]]:
    """Each piece's group, and the bridges that join a group up. None crosses `no_data`."""
    lengths = np.bincount(skeleton.piece, minlength=len(skeleton.area))
    tips = np.flatnonzero((skeleton.neighbours() == 1) & (lengths[skeleton.piece] >= SHORTEST))
    links = sorted(filter(None, (_link(skeleton, tip, longest_gap) for tip in tips.tolist())))
    groups, bridges = Groups(len(lengths)), []
    for _, tip, target in links:
        first, second = skeleton.piece[[tip, target]].tolist()
        if groups.leader(first) == groups.leader(second):  # A second bridge would close a loop.
            continue
        rows, columns = _line(skeleton, [tip, target], no_data.shape)
        if not no_data.at_points(rows, columns).any():
            groups.join(first, second)
            bridges.append(Bridge(rows, columns, first))
    return groups.numbers(), bridges


def _link(skeleton: Skeleton, tip: int, longest_gap: float) -> tuple[float, int, int] | None:
    """The distance from a tip to the nearest other piece that lies ahead, and the two points."""
    reach = longest_gap + skeleton.width[tip]  # Thinning stops half a width short of each end.
    near = skeleton.around(skeleton.columns[tip], skeleton.rows[tip], max(reach, TIP_LENGTH))
    own = skeleton.piece[near] == skeleton.piece[tip]
    if own.all():
        return None
    steps = skeleton.points(near) - skeleton.points(tip)
    distances = abs(steps)
    outwards = -steps[own & (distances <= TIP_LENGTH)].sum()
    ahead = (steps * outwards.conjugate()).real >= AHEAD * distances * abs(outwards)
    fits = ~own & (distances <= np.where(ahead, reach, BESIDE * reach))
    if not fits.any():
        return None
    nearest = np.where(fits, distances, np.inf).argmin()
    return distances[nearest], tip, near[nearest]


def _line(skeleton: Skeleton, ends: list[int], shape: tuple[int, int]) -> tuple[np.ndarray, ...]:
    """The rows and columns between two pixels of centre line, as wide as the thinner one."""
    thickness = max(1, round(skeleton.width[ends].min()) - 1)  # OpenCV draws a pixel wider.
    points = np.stack([skeleton.columns[ends], skeleton.rows[ends]], axis=1)
    corner = (points.min(axis=0) - thickness).clip(min=0)
    far_corner = (points.max(axis=0) + thickness + 1).clip(max=shape[::-1])
    patch = np.zeros((far_corner - corner)[::-1], np.uint8)
    rows, columns = cv2.line(patch, *(points - corner).tolist(), 1, thickness).nonzero()
    return rows + corner[1], columns + corner[0]
