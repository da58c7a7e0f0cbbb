"""Where cracks run. Each kind gives the strokes of one crack, whose usual width it is told."""

import cv2
import numpy as np
from numpy.random import Generator

from crack_mm.ops import Shape
from crack_mm.synthetic.noise import log_uniform, wave
from crack_mm.synthetic.strokes import Stroke, crossing, even, somewhere, wander


def branching(rng: Generator, shape: Shape, width: float) -> list[Stroke]:
    """A trunk, from nearly straight to winding, with a few branches and strands beside it."""
    size = max(shape)
    step = log_uniform(rng, 1.5, 5) + width / 3
    manner = step, rng.uniform(0.03, 0.45), log_uniform(rng, 0.12, 0.6)
    ends = width < 12 and rng.random() < 0.3
    trunk = crossing(rng, shape, size * (rng.uniform(0.5, 1.5) if ends else 3), *manner)
    strokes = [swelling(rng, trunk, width, tapers=ends)]
    for _ in range(rng.poisson(2.5 if width < 10 and rng.random() < 0.2 else 0.5)):
        parent = strokes[rng.integers(len(strokes))][0]
        at = int(rng.uniform(0.3, 0.7) * len(parent))
        run = parent[min(at + 4, len(parent) - 1)] - parent[max(at - 4, 0)]
        heading = np.arctan2(run[1], run[0]) + rng.choice([-1, 1]) * rng.uniform(0.3, 2.8)
        branch = parent[at] + wander(rng, heading, size * log_uniform(rng, 0.15, 1.3), *manner)
        strokes.append(swelling(rng, branch, width * rng.uniform(0.35, 1), tapers=False))
    if rng.random() < 0.2:
        strokes.append(swelling(rng, _strand(rng, trunk, width), width * 0.6, tapers=False))
    return strokes


def crazing(rng: Generator, shape: Shape, width: float) -> list[Stroke]:
    """A net of cells, as on old asphalt or shrunken plaster. It may end within the image."""
    cell = log_uniform(rng, 14, 70) + 6 * width
    margin = round(2 * cell)
    rows, columns = shape[0] + 2 * margin, shape[1] + 2 * margin
    diagram = cv2.Subdiv2D((0, 0, columns, rows))
    for _ in range(round(rows * columns / cell**2)):
        diagram.insert((rng.uniform(1, columns - 1), rng.uniform(1, rows - 1)))
    sides = set()
    for facet in diagram.getVoronoiFacetList([])[0]:
        corners = [(round(x) - margin, round(y) - margin) for x, y in facet.tolist()]
        sides |= {
            tuple(sorted(side)) for side in zip(corners, corners[1:] + corners[:1], strict=True)
        }
    centre, reach = somewhere(rng, shape), max(shape) * rng.uniform(0.35, 1.2)
    kept, jag = rng.uniform(0.55, 0.9), rng.uniform(0.6, 1.5)
    strokes = []
    for side in np.array(sorted(sides)):
        if np.linalg.norm(side - centre, axis=1).max() < reach and rng.random() < kept:
            path = roughened(rng, side, jag + width / 5)
            strokes.append(swelling(rng, path, width * rng.uniform(0.6, 1.2), tapers=False))
    return strokes


def following(rng: Generator, corners: np.ndarray, width: float) -> list[Stroke]:
    """Along a joint with these (K, 2) corners, or a part of it. Some open cleanly and evenly."""
    clean = rng.random() < 0.5
    path = roughened(rng, corners, (0.1 if clean else rng.uniform(0.2, 0.8)) * (1 + width / 10))
    if rng.random() < 0.2:
        path = path[: max(2, int(len(path) * rng.uniform(0.45, 0.7)))]
    return [even(path, width) if clean else swelling(rng, path, width, tapers=False)]


def roughened(rng: Generator, corners: np.ndarray, jag: float) -> np.ndarray:
    """A path through `corners` that strays by about `jag` pixels, and keeps its two ends."""
    along = np.r_[0, np.linalg.norm(np.diff(corners, axis=0), axis=1).cumsum()]
    places = np.linspace(0, along[-1], int(along[-1] / 3) + 2)
    count = len(places)
    path = np.c_[[np.interp(places, along, axis) for axis in corners.T]].T
    for axis in path.T:
        axis[1:-1] += jag * (wave(rng, count, 5) + 0.5 * rng.standard_normal(count))[1:-1]
    return path


def swelling(rng: Generator, path: np.ndarray, width: float, tapers: bool) -> Stroke:
    """Widths that vary slowly and quickly, and if it `tapers`, shrink towards both ends."""
    count = len(path)
    slow = rng.uniform(0.1, 0.4) * wave(rng, count, 15)
    quick = rng.uniform(0.05, 0.3) * wave(rng, count, 2)
    to_end = 1 - np.abs(np.linspace(-1, 1, count))
    taper = (0.4 + 2 * to_end).clip(max=1) if tapers else 1
    return path, width * np.exp(slow + quick) * taper


def _strand(rng: Generator, trunk: np.ndarray, width: float) -> np.ndarray:
    """A stretch that leaves the trunk and joins it again, around a chip."""
    first = int(rng.uniform(0.35, 0.55) * len(trunk))
    stretch = trunk[first : first + rng.integers(6, 25)]
    bulge = np.sin(np.linspace(0, np.pi, len(stretch)))[:, None] * rng.normal(0, 6 + width, 2)
    return stretch + bulge + rng.normal(0, 0.6, stretch.shape)
