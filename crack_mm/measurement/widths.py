"""From the widths at its stations to a crack's figures."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from crack_mm.measurement.crack import rounded
from crack_mm.measurement.dips import Dips, median_where
from crack_mm.measurement.scale import Scale
from crack_mm.measurement.stations import Stations

RESOLVED_MASK = 3  # In pixels. Below it, blur decides a mask's width more than the crack does.
MASK_ERROR = 0.5
MASK_SMOOTHING, PHOTO_SMOOTHING = 3, (3, 6, 12)  # Stations either way.
LASTING = 8  # A width is a median over this many times its own size.
FAR_WIDER, STAIN = 4, 0.4  # Times a crack's median width; a share of the surface's brightness.
LEAST_CLEAR = 0.4  # The share of a crack on which the photo must show its width.
LEAST_DEPTH = 0.02  # With less, there is no dip to take even a rough width from.
# In pixels and as a share of the width. Nine gauged widths in ten lie within the two together.
PHOTO_ERROR = (0.3, 0.1)


@dataclass(frozen=True)
class LocalWidths:
    """(S,) each. `width` and `widest`, which a pale crack may reach, are in pixels."""

    stations: Stations
    width: np.ndarray
    widest: np.ndarray
    is_clear: np.ndarray
    depth: np.ndarray | None = None

    @classmethod
    def of_mask(cls, stations: Stations) -> "LocalWidths":
        index, on_line = stations.around(MASK_SMOOTHING)
        width = (stations.width[index] * on_line).sum(axis=1) / on_line.sum(axis=1)
        return cls(stations, width, width, np.ones(len(width), bool))

    @classmethod
    def of_photo(cls, stations: Stations, dips: Dips) -> "LocalWidths":
        width, widest = (
            _lasting(own, stations, dips.is_clear) for own in (dips.width, dips.widest)
        )
        return cls(stations, width, widest, dips.is_clear, dips.depth)


def _lasting(widths: np.ndarray, stations: Stations, is_clear: np.ndarray) -> np.ndarray:
    """Running medians over several times the width. A pore or a spall is no longer than wide."""
    lasting, open_to_doubt = np.full(len(widths), np.inf), np.arange(len(widths))
    for reach in PHOTO_SMOOTHING:
        index, on_line = (part[open_to_doubt] for part in stations.around(reach))
        counts = on_line & (is_clear[index] | ~is_clear[open_to_doubt, None])
        medians = np.minimum(median_where(widths[index], counts), lasting[open_to_doubt])
        lasting[open_to_doubt] = medians
        covered = (2 * reach + 1) * stations.length[open_to_doubt]
        open_to_doubt = open_to_doubt[covered < LASTING * medians]
    return lasting


def mask_figures(
    local: LocalWidths, own: np.ndarray, scale: Scale, mean: float, mean_px: float
) -> dict[str, Any]:
    """`own` are the crack's stations. Its area over its length gives the truest `mean`."""
    figures = _figures(local, own, scale, (MASK_ERROR, 0), mean)
    return figures | dict(width_source="mask", unresolved=round(mean_px, 1) < RESOLVED_MASK)


def photo_figures(
    local: LocalWidths, own: np.ndarray, scale: Scale, is_junction: bool
) -> dict[str, Any]:
    assert local.depth is not None
    clear = own[local.is_clear[own]]
    is_faint = len(clear) < LEAST_CLEAR * len(own)
    if is_faint and np.median(local.depth[own]) < LEAST_DEPTH:
        return dict(width_source="photo", unresolved=True)
    used = _without_blots(local, own if is_faint else clear)
    width, widest = local.width[used].mean(), local.widest[used].mean()
    is_pale = widest > 1.7 * width
    # A dip that is not clear may belong to a pale crack as wide as its mask.
    doubt = local.stations.width[own].mean() if is_faint else widest - width
    error = float(np.hypot(PHOTO_ERROR[0], doubt)), PHOTO_ERROR[1]
    figures = _figures(local, used, scale, error)
    return figures | dict(width_source="photo", unresolved=bool(is_faint or is_pale or is_junction))


def _without_blots(local: LocalWidths, own: np.ndarray) -> np.ndarray:
    """A stretch that is far wider than the rest is a stain if pale, and a spall if short."""
    assert local.depth is not None
    width, line = local.width[own], local.stations.line[own] - local.stations.line[own[0]]
    is_short = np.bincount(line, local.stations.length[own])[line] < LASTING * width
    is_far_wider = width > FAR_WIDER * np.median(width)
    return own[~(is_far_wider & (is_short | (local.depth[own] < STAIN)))]


def _figures(
    local: LocalWidths,
    used: np.ndarray,
    scale: Scale,
    error: tuple[float, float],
    mean: float | None = None,
) -> dict[str, Any]:
    points, lengths = local.stations.point[used], local.stations.length[used]
    pixel = scale.across(points, local.stations.tangent[used])
    widths = local.width[used] * pixel
    mean = mean or float(widths @ lengths / lengths.sum())
    order = widths.argsort()
    below = lengths[order].cumsum()
    p95 = widths[order[below.searchsorted(0.95 * below[-1])]]
    peak = np.flatnonzero(widths >= 0.999 * widths.max())
    widest_at = points[peak[len(peak) // 2]]
    share = np.hypot(error[1], scale.relative_error(points[[0, len(points) // 2, -1]]).mean())
    p95, most = max(mean, p95), max(mean, widths.max())
    return dict(
        mean_width=rounded(mean, 3),
        p95_width=rounded(p95, 3),
        max_width=rounded(most, 3),
        width_uncertainty=rounded(np.hypot(error[0] * pixel.mean(), share * p95), 2),
        max_width_uncertainty=rounded(np.hypot(error[0] * pixel.mean(), share * most), 2),
        widest_x=round(widest_at.real),
        widest_y=round(widest_at.imag),
    )
