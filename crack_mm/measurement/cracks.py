"""Measuring each connected crack of a mask."""

import cmath
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from crack_mm.measurement.assembly import Rating
from crack_mm.measurement.branches import trace_branches
from crack_mm.measurement.centrelines import Centreline, fit_centrelines
from crack_mm.measurement.skeleton import Skeleton, find_skeleton
from crack_mm.ops.bitmask import BitMask

RESOLVED_WIDTH = 3  # In pixels. Below it, blur decides a mask's width more than the crack does.
MIN_LENGTH = 5.0
RATING_REACH = 16  # A bridge or a correction may move a centre line by some pixels.
WIDTHS = ("mean_width", "p95_width", "max_width")

PixelSize = tuple[float, float]


@dataclass(frozen=True)
class Crack:
    """`figures` are those of docs/prediction.md; `lines` are complex points, x + iy, in pixels."""

    figures: dict[str, Any]
    lines: list[np.ndarray]


def measure_cracks(
    mask: BitMask | np.ndarray,
    pixel_size: PixelSize = (1, 1),
    widths: bool = True,
    min_length: float = MIN_LENGTH,
    ratings: Sequence[Rating] = (),
) -> list[Crack]:
    """The cracks of at least `min_length` pixels, longest first, in the unit of `pixel_size`.

    Args:
        pixel_size: A pixel's width and height.
        widths: False if the mask holds only centre lines, whose widths mean nothing.
        ratings: A crack gets the confidence of a rating that lies on it.
    """
    mask = mask if isinstance(mask, BitMask) else BitMask.of(mask.astype(bool))
    skeleton = find_skeleton(mask, pixel_size)
    all_lines, shared = fit_centrelines(trace_branches(skeleton), skeleton, mask)
    pieces: dict[int, list[Centreline]] = defaultdict(list)
    for line in all_lines:
        pieces[line.piece].append(line)
    confidences = _confidences(skeleton, ratings)
    cracks = []
    for piece, lines in pieces.items():
        pixels_long = sum(line.length() for line in lines)
        if pixels_long < max(min_length, 1):
            continue
        area, lengths = skeleton.area[piece], [line.length(pixel_size) for line in lines]
        figures = _position(lines, skeleton.box[piece].tolist(), mask.shape)
        figures |= dict(length=sum(lengths), direction=_direction(lines, pixel_size))
        figures["confidence"] = confidences.get(piece)
        covered = area + min(shared[piece], area / 4)
        sizes = _widths(lines, lengths, covered * math.prod(pixel_size))
        sizes |= dict(
            area=area * math.prod(pixel_size),
            unresolved=bool(round(covered / pixels_long, 1) < RESOLVED_WIDTH),
        )
        figures |= sizes if widths else dict.fromkeys(sizes)
        rounded = {k: float(f"{v:.6g}") if isinstance(v, float) else v for k, v in figures.items()}
        cracks.append(Crack(rounded, [line.points for line in lines]))
    cracks.sort(key=lambda crack: -crack.figures["length"])
    return [Crack(dict(crack=n, **crack.figures), crack.lines) for n, crack in enumerate(cracks, 1)]


def _confidences(skeleton: Skeleton, ratings: Sequence[Rating]) -> dict[int, float]:
    """By piece. Where a bridge has merged two cracks, the higher one counts."""
    confidences = {}
    for x, y, confidence in sorted(ratings, key=lambda rating: rating[2]):
        near = skeleton.around(x, y, RATING_REACH)
        if len(near):
            nearest = near[abs(skeleton.points(near) - complex(x, y)).argmin()]
            confidences[int(skeleton.piece[nearest])] = confidence
    return confidences


def _position(lines: list[Centreline], box: list[int], shape: tuple[int, int]) -> dict[str, Any]:
    left, top, right, bottom = box
    middle = complex(left + right - 1, top + bottom - 1) / 2
    steps = [step for line in lines for step in _steps(line)]
    on_crack = [a + (b - a) * min(1, max(0, ((middle - a) / (b - a)).real)) for a, b in steps]
    point = min(on_crack, key=lambda point: abs(point - middle))
    return dict(
        x=min(max(round(point.real), left), right - 1),
        y=min(max(round(point.imag), top), bottom - 1),
        left=left,
        top=top,
        right=right,
        bottom=bottom,
        touches_border=0 in (left, top, shape[1] - right, shape[0] - bottom),
    )


def _steps(line: Centreline) -> list[tuple[complex, complex]]:
    return [(a, b) for a, b in pairwise(line.points.tolist()) if a != b]


def _direction(lines: list[Centreline], pixel_size: PixelSize) -> float:
    """Degrees anticlockwise from the image's rows. Doubled angles make opposite steps agree."""
    runs = [b - a for line in lines for a, b in _steps(line)]
    scaled = (complex(run.real * pixel_size[0], -run.imag * pixel_size[1]) for run in runs)
    return round(math.degrees(cmath.phase(sum(run**2 / abs(run) for run in scaled))) / 2, 1) % 180


def _widths(lines: list[Centreline], lengths: list[float], area: float) -> dict[str, Any]:
    """Between close junctions a chord spans several branches, so such stubs give no widths."""
    pairs = list(zip(lines, lengths, strict=True))
    clear = [(line, n) for line, n in pairs if line.length() > 3 * line.ends[0].width] or pairs
    local = np.concatenate([line.widths for line, _ in clear])
    shares = np.concatenate([np.full(len(line.widths), n / len(line.widths)) for line, n in clear])
    order = local.argsort()
    below = shares[order].cumsum()
    p95, widest = local[order[below.searchsorted(0.95 * below[-1])]], local[order[-1]]
    mean = area / sum(lengths)
    return dict(zip(WIDTHS, map(float, (mean, max(mean, p95), max(mean, widest))), strict=True))
