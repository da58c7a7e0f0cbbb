"""Measuring each connected crack of a mask."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from crack_mm.measurement.assembly import Rating
from crack_mm.measurement.branches import trace_branches
from crack_mm.measurement.centrelines import Centreline, fit_centrelines
from crack_mm.measurement.crack import Crack, rounded
from crack_mm.measurement.gauging import gauge
from crack_mm.measurement.patterns import find_pattern
from crack_mm.measurement.scale import Scale
from crack_mm.measurement.skeleton import Skeleton, find_skeleton
from crack_mm.measurement.stations import place_stations
from crack_mm.measurement.widths import LocalWidths, mask_figures, photo_figures
from crack_mm.ops.bitmask import BitMask, ReadRows

MIN_LENGTH = 5.0
LENGTH_ERROR = 0.02
RATING_REACH = 16  # A bridge or a correction may move a centre line by some pixels.
SPACING, SPACING_PER_WIDTH = 5, 0.4  # Between the stations at which a photo is read.
STUB = 3  # A branch of fewer widths lies in a junction, where a chord spans several branches.
IN_PIXELS = Scale()


def measure_cracks(
    mask: BitMask | np.ndarray,
    scale: Scale = IN_PIXELS,
    photo: ReadRows | None = None,
    *,
    mask_widths: bool = True,
    min_length: float = MIN_LENGTH,
    ratings: Sequence[Rating] = (),
    known: Sequence[Crack] = (),
) -> list[Crack]:
    """The cracks of at least `min_length` pixels, longest first.

    Args:
        photo: Gives rows of RGB pixels. Without it, the widths are the mask's.
        mask_widths: False if the mask's own widths mean nothing.
        ratings: A crack gets the confidence of a rating that lies on it.
        known: Cracks of this photo at this scale. Those that are unchanged are taken over.
    """
    mask = mask if isinstance(mask, BitMask) else BitMask.of(mask.astype(bool))
    skeleton = find_skeleton(mask)
    all_lines, shared = fit_centrelines(trace_branches(skeleton), skeleton, mask)
    pieces: dict[int, list[Centreline]] = defaultdict(list)
    for line in all_lines:
        pieces[line.piece].append(line)

    earlier = {_course(crack.lines): crack for crack in known}
    confidences = _confidences(skeleton, ratings)
    cracks, new = {}, {}
    for piece, lines in pieces.items():
        if sum(line.length for line in lines) < max(min_length, 1):
            continue
        courses = [line.points.astype(np.complex64).view(np.float32) for line in lines]
        courses = [course.reshape(-1, 2) for course in courses]
        if unchanged := earlier.get(_course(courses)):
            cracks[piece] = unchanged
        else:
            position = _position(lines, skeleton.box[piece].tolist(), mask)
            cracks[piece], new[piece] = _outline(courses, scale, position), lines
    if new and (photo or mask_widths):
        for piece, sizes in _sizes(new, skeleton, shared, scale, photo, mask.shape).items():
            cracks[piece] = replace(cracks[piece], **sizes)
    longest_first = sorted(cracks, key=lambda piece: -cracks[piece].length)
    return [
        replace(cracks[piece], crack=number, confidence=confidences.get(piece))
        for number, piece in enumerate(longest_first, 1)
    ]


def _course(lines: list[np.ndarray]) -> bytes:
    return b"".join(line.tobytes() for line in lines)


def _outline(lines: list[np.ndarray], scale: Scale, position: dict[str, Any]) -> Crack:
    """All but what widths give."""
    paths = [scale.on_surface(line.astype(float).view(complex).ravel()) for line in lines]
    steps = np.concatenate([path[1:] - path[:-1] for path in paths])
    steps = steps[steps != 0]
    length = abs(steps).sum()
    # Doubled angles make opposite steps agree.
    direction = -np.angle((steps**2 / abs(steps)).sum(), deg=True) / 2
    scale_error = scale.relative_error(np.array([complex(position["x"], position["y"])]))[0]
    pattern, enclosed = find_pattern(paths)
    return Crack(
        unit=scale.unit,
        length=rounded(length),
        length_uncertainty=rounded(length * math.hypot(LENGTH_ERROR, scale_error), 2),
        direction=round(float(direction % 180), 1) % 180,
        pattern=pattern,
        network_area=enclosed and rounded(enclosed, 3),
        lines=lines,
        **position,
    )


def _sizes(
    pieces: dict[int, list[Centreline]],
    skeleton: Skeleton,
    shared: np.ndarray,
    scale: Scale,
    photo: ReadRows | None,
    shape: tuple[int, int],
) -> dict[int, dict[str, Any]]:
    """The widths and the area of each piece. All stations are read in one pass over the photo."""
    clear = {piece: list(filter(_is_no_stub, lines)) for piece, lines in pieces.items()}
    used = [line for piece, lines in pieces.items() for line in clear[piece] or lines]
    if photo:
        stations = place_stations(used, SPACING, SPACING_PER_WIDTH)
        local = LocalWidths.of_photo(stations, gauge(stations, photo, shape))
    else:
        stations = place_stations(used, 1)
        local = LocalWidths.of_mask(stations)
    owners = np.array([line.piece for line in used])[stations.line]
    runs = np.split(np.arange(len(owners)), np.flatnonzero(np.diff(owners)) + 1)

    sizes = {}
    for (piece, lines), own in zip(pieces.items(), runs, strict=True):
        length = sum(abs(np.diff(scale.on_surface(line.points))).sum() for line in lines)
        if photo:
            is_junction = len(lines) > 2 and not clear[piece]
            figures = photo_figures(local, own, scale, is_junction)
            area = figures.get("mean_width", 0) * length
        else:
            pixels, pixel_area = skeleton.area[piece], scale.pixel_area(stations.point[own]).mean()
            covered = float(pixels + min(shared[piece], pixels / 4))
            mean_px = covered / sum(line.length for line in lines)
            figures = mask_figures(local, own, scale, covered * pixel_area / length, mean_px)
            area = pixels * pixel_area
        sizes[piece] = figures | dict(area=rounded(area) or None)
    return sizes


def _is_no_stub(line: Centreline) -> bool:
    return line.length > STUB * line.ends[0].width


def _confidences(skeleton: Skeleton, ratings: Sequence[Rating]) -> dict[int, float]:
    """By piece. Where a bridge has merged two cracks, the higher one counts."""
    confidences = {}
    for x, y, confidence in sorted(ratings, key=lambda rating: rating[2]):
        near = skeleton.around(x, y, RATING_REACH)
        if len(near):
            nearest = near[abs(skeleton.points(near) - complex(x, y)).argmin()]
            confidences[int(skeleton.piece[nearest])] = float(confidence)
    return confidences


def _position(lines: list[Centreline], box: list[int], mask: BitMask) -> dict[str, Any]:
    left, top, right, bottom = box
    points = np.concatenate([line.pixels for line in lines])
    in_pinhole = ~mask.at_points(points.imag.astype(int), points.real.astype(int))
    distances = abs(points - complex(left + right - 1, top + bottom - 1) / 2)
    point = points[np.lexsort([distances, in_pinhole])[0]]
    return dict(
        x=int(point.real),
        y=int(point.imag),
        left=left,
        top=top,
        right=right,
        bottom=bottom,
        touches_border=0 in (left, top, mask.shape[1] - right, mask.shape[0] - bottom),
    )
