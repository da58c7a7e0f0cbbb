"""From branches of pixels to lines whose lengths are true. Points are complex: x + iy.

Steps between pixels add up to 8% too much, and ragged edges make a line wobble. So each line is
smoothed over its own width, and simplified by one pixel. Thinning also stops short of a tip and
bends near a junction. So a branch's last stretch is dropped, and the line is carried straight on:
to the mask's edge, or to where it meets the others.
"""

import cmath
import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from crack_mm.measurement.branches import Branch
from crack_mm.measurement.skeleton import Skeleton
from crack_mm.ops.bitmask import BitMask

TIP_BEND, JUNCTION_BEND = 0.6, 1.2  # How far thinning bends a line, in widths.


@dataclass
class End:
    """Where a branch is cut off, its unit direction outwards, and the point that it goes on to."""

    cut: complex
    outwards: complex
    width: float
    goal: complex


@dataclass(frozen=True)
class Centreline:
    """One branch of a crack.

    Attributes:
        pixels: Those from one end's cut to the other's, with the mask's `widths` at them.
        path: The same points, smoothed.
    """

    piece: int
    pixels: np.ndarray
    path: np.ndarray
    widths: np.ndarray
    ends: tuple[End, End]

    @cached_property
    def points(self) -> np.ndarray:
        """The simplified line from goal to goal. A goal behind its cut takes the cut's place."""
        corners = self.path.astype(np.complex64).view(np.float32).reshape(-1, 1, 2)
        body = cv2.approxPolyDP(corners, 1, closed=False).ravel().view(np.complex64)
        first, last = (_along(end.goal - end.cut, end) <= 0 for end in self.ends)
        body = body[int(first) : len(body) - last]
        return np.concatenate([[self.ends[0].goal], body, [self.ends[1].goal]])

    @cached_property
    def length(self) -> float:
        return float(abs(self.points[1:] - self.points[:-1]).sum())


def fit_centrelines(
    branches: list[Branch], skeleton: Skeleton, mask: BitMask
) -> tuple[list[Centreline], np.ndarray]:
    """The lines, and for each piece the area that its branches share at junctions."""
    points = skeleton.columns + 1j * skeleton.rows
    meeting: dict[int, list[End]] = defaultdict(list)
    uses = Counter(pixel for branch in branches for pixel in branch.ends)
    lines = []
    for branch in branches:
        bent = [JUNCTION_BEND if uses[pixel] > 2 else TIP_BEND for pixel in branch.ends]
        line = _fit(branch.pixels, points[branch.pixels], bent, skeleton)
        lines.append(line)
        for pixel, end in zip(branch.ends, line.ends, strict=True):
            meeting[pixel].append(end)
    shared = np.zeros(len(skeleton.area))
    for pixel, ends in meeting.items():
        if len(ends) == 1:
            _reach_tip(ends[0], mask)
        elif len(ends) > 2:
            _meet(ends, mask)
            shared[skeleton.piece[pixel]] += _overlap(ends)
    return lines, shared


def _fit(
    pixels: np.ndarray, points: np.ndarray, bent: list[float], skeleton: Skeleton
) -> Centreline:
    width = skeleton.width[pixels]
    first, start = _cut(points, width, bent[0])
    last, end = _cut(points[::-1], width[::-1], bent[1])
    kept = slice(first, len(pixels) - last)
    path = _smoothed(points[kept], max(1, round(float(width[kept].mean()) / 2)))
    return Centreline(int(skeleton.piece[pixels[0]]), points[kept], path, width[kept], (start, end))


def _smoothed(points: np.ndarray, reach: int) -> np.ndarray:
    """Means over `reach` points either way, or over fewer near an end, which stays in place."""
    index = np.arange(len(points))
    reaches = np.minimum(np.minimum(index, index[::-1]), reach)
    sums = np.concatenate([[0], points.cumsum()])
    return (sums[index + reaches + 1] - sums[index - reaches]) / (2 * reaches + 1)


def _cut(points: np.ndarray, widths: np.ndarray, bent: float) -> tuple[int, End]:
    """How many points to drop from the start, and the `End` that this leaves."""
    count = len(points)
    near = widths[: min(count // 2 + 1, 24 + 2 * int(widths[0]))]
    dropped = min(int(bent * max(near.tolist())), (count - 1) // 3)
    further = min(dropped + max(8, int((0.6 + bent) * dropped)), count - 1 - dropped)
    run = complex(points[dropped] - points[further])
    width = float(widths[dropped : further + 1].mean())
    return dropped, End(complex(points[dropped]), run / abs(run), width, complex(points[0]))


def _along(step: complex, end: End) -> float:
    return (step / end.outwards).real


def _reach_tip(end: End, mask: BitMask) -> None:
    if end.width < 2.5:  # A straight ray would leave so thin a line through its side.
        end.goal += end.outwards * max(1, end.width) / 2
        return
    beyond = 0.0
    while beyond < 2 * end.width:
        point = end.goal + (beyond + 0.25) * end.outwards
        if not mask.at(point.real, point.imag):
            break
        beyond += 0.5
    end.goal = end.cut + (max(0, _along(end.goal - end.cut, end)) + beyond) * end.outwards


def _meet(ends: list[End], mask: BitMask) -> None:
    """Moves a junction to the point nearest to all its lines, if they do meet inside the crack."""
    width = max(end.width for end in ends)
    if width < 2.5:
        return
    normals = np.array([(-end.outwards.imag, end.outwards.real) for end in ends])
    offsets = np.array([((end.cut - end.goal) / end.outwards).imag for end in ends])
    shift = np.linalg.solve(normals.T @ normals + 1e-3 * np.eye(2), normals.T @ offsets)
    goal = ends[0].goal + complex(*shift)
    fits = abs(normals @ shift - offsets).max() < 0.5 + width / 6
    if fits and np.hypot(*shift) < 3 * width and mask.at(goal.real, goal.imag):
        for end in ends:
            end.goal = goal


def _overlap(ends: list[End]) -> float:
    """The kites in which neighbouring branches cover the same pixels."""
    around = sorted(ends, key=lambda end: cmath.phase(end.outwards))
    total = 0.0
    for one, other in zip(around, [*around[1:], around[0]], strict=True):
        angle = cmath.phase(other.outwards / one.outwards) % math.tau
        if 0.3 < angle < math.pi:
            total += one.width * other.width / 4 / math.tan(angle / 2)
    return total
