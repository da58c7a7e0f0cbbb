"""Reading a photo across a crack at each station. The mask only says where to look."""

from dataclasses import replace

import cv2
import numpy as np

from crack_mm.measurement.dips import FINEST_STEP, OFFSETS, Dips, measure_dips, median_where
from crack_mm.measurement.stations import Stations
from crack_mm.ops.bitmask import ReadRows, row_bands

WIDER = (14, 45, 140, 400)  # Widths to try, in pixels, for a crack that is wider than its mask.
LEAST_DEPTH = 0.55  # Of a dip that is found that way. A stain is paler.
POOLED = 4  # Stations either way whose profiles are averaged, unless the signal is strong.
STRONG_SIGNAL = 10
_MIDDLE = abs(OFFSETS) <= 12
_COLUMNS, _BATCH = 16_000, 4000  # OpenCV's `remap` takes under 32,767 pixels a side.


def gauge(stations: Stations, read_rows: ReadRows, shape: tuple[int, int]) -> Dips:
    """The dip at each station, in a photo that is read a strip at a time."""
    dips, rows = Dips.empty(len(stations.point)), stations.point.imag.astype(int)
    for band in row_bands(shape):
        own = np.flatnonzero((rows >= band.start) & (rows < band.stop))
        if not own.size:
            continue
        reach = int(_reach(max(stations.width[own].max(), WIDER[-1]))) + 8
        top = max(0, band.start - reach)
        pixels = read_rows(slice(top, min(band.stop + reach, shape[0])))
        blocks = stations.point.real[own] // _COLUMNS
        for block in np.unique(blocks):
            left = max(0, int(block) * _COLUMNS - reach)
            part, corner = stations[own[blocks == block]], complex(left, top)
            part = replace(part, point=part.point - corner, course=part.course - corner)
            dips[own[blocks == block]] = _gauge(part, pixels[:, left : left + _COLUMNS + 2 * reach])
    return dips


def _gauge(stations: Stations, pixels: np.ndarray) -> Dips:
    dips = _look(stations, pixels, stations.width, stations.width / 2)
    _look_closer(stations, pixels, dips)
    lost = ~_on_most_of_its_line(dips.is_clear, stations)
    for width in WIDER:
        tried = np.flatnonzero(lost & (stations.width < width / 1.5))
        if tried.size:
            part = stations[tried]
            wider = _look(part, pixels, np.full(len(tried), width), part.width / 2)
            fits = wider.is_clear & (wider.depth >= LEAST_DEPTH) & (wider.width > part.width)
            found = _on_most_of_its_line(fits, part)
            dips[tried[found]] = wider[found]
            lost[tried[found]] = False
    return dips


def _look_closer(stations: Stations, pixels: np.ndarray, dips: Dips) -> None:
    """A hairline under a broad mark falls between the samples of a first look."""
    coarse = np.flatnonzero(_step(stations.width) > 1.6 * _step(dips.extent))
    if coarse.size:
        part = stations[coarse]
        shift = 1j * part.tangent * dips.offset[coarse]
        part = replace(part, point=part.point + shift, course=part.course + shift[:, None])
        dips[coarse] = _look(part, pixels, dips.extent[coarse], _step(part.width))


def _on_most_of_its_line(holds: np.ndarray, stations: Stations) -> np.ndarray:
    return (np.bincount(stations.line, holds) >= np.bincount(stations.line) / 2)[stations.line]


def _reach(width: np.ndarray | float) -> np.ndarray | float:
    """How far to each side the surface shows beside a crack of this width."""
    return 1.25 * width + 5


def _step(width: np.ndarray) -> np.ndarray:
    return np.maximum(FINEST_STEP, _reach(width) / OFFSETS[-1])


def _look(stations: Stations, pixels: np.ndarray, width: np.ndarray, search: np.ndarray) -> Dips:
    """For a crack of about `width`, whose darkest point is within `search` of the station."""
    dips, step, normal = Dips.empty(len(width)), _step(width), 1j * stations.tangent
    for start in range(0, len(width), _BATCH):
        own = slice(start, start + _BATCH)
        profiles = _profiles(stations[own], pixels, step[own])
        dips[own] = _pooled_if_faint(stations[own], profiles, step[own], search[own] + 1)
    for side in (-1, 1):  # A dip that the border cuts off has no known width.
        flank = stations.point + normal * (dips.offset + side * (dips.extent / 2 + 1))
        dips.signal[(flank.real < 0) | (flank.real > pixels.shape[1] - 1)] = 0
        dips.signal[(flank.imag < 0) | (flank.imag > len(pixels) - 1)] = 0
    return dips


def _profiles(stations: Stations, pixels: np.ndarray, step: np.ndarray) -> np.ndarray:
    across = (1j * stations.tangent * step)[:, None] * OFFSETS
    places = stations.course[:, :, None].astype(np.complex64) + across[:, None].astype(np.complex64)
    grid = places.view(np.float32).reshape(len(places), -1, 2)
    colours = cv2.remap(pixels, grid, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    grey = cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY)
    return grey.reshape(places.shape).mean(axis=1, dtype=np.float32)


def _pooled_if_faint(
    stations: Stations, profiles: np.ndarray, step: np.ndarray, search: np.ndarray
) -> Dips:
    """A crack goes on where the surface's texture does not, so a longer stretch shows it better."""
    dips = measure_dips(profiles, step, search)
    index, on_line = stations.around(POOLED)
    faint = np.flatnonzero(median_where(dips.signal[index], on_line) < STRONG_SIGNAL)
    if faint.size:
        pooled = _trimmed_mean(profiles[index[faint]], on_line[faint])
        dips[faint] = measure_dips(pooled, step[faint], search[faint])
    return dips


def _trimmed_mean(profiles: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Of each (N, samples) group, less its darkest quarter, with any pore, and its brightest."""
    brightness = np.where(chosen, profiles[..., _MIDDLE].mean(axis=2), np.inf)
    rank, count = brightness.argsort(axis=1).argsort(axis=1), chosen.sum(axis=1, keepdims=True)
    kept = (rank >= count // 4) & (rank < count - count // 4)
    weights = (kept / kept.sum(axis=1, keepdims=True)).astype(np.float32)
    return np.einsum("sn,snp->sp", weights, profiles)
