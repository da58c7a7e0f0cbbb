"""Finding a way along the joints of a photographed wall, for a crack to be painted on."""

import cv2
import numpy as np
from numpy.random import Generator

from crack_mm.synthetic.noise import blur

STEP = 2  # The search runs on every second pixel.
STRAIGHT = 0.55  # Of bricks' edges, more than this is left after averaging along their rows.


def course_along_joints(rng: Generator, photo: np.ndarray) -> np.ndarray | None:
    """A (K, 2) path from side to side along level and upright edges, or None if there are few.

    Args:
        photo: (H, W, 3) float32.
    """
    small = cv2.resize(photo, None, fx=1 / STEP, fy=1 / STEP, interpolation=cv2.INTER_AREA)
    small = blur(small, 0.7)
    down, across = cv2.Sobel(small, -1, 0, 1), cv2.Sobel(small, -1, 1, 0)
    kept = max(_left(down, (25, 1)), _left(across, (1, 25)))
    if kept < STRAIGHT:
        return None
    level = np.linalg.norm(cv2.blur(down, (7, 1)), axis=2)
    upright = np.linalg.norm(cv2.blur(across, (1, 7)), axis=2)
    edges = np.maximum(level, upright)
    cost = 1 / (0.1 + (edges / np.percentile(edges, 85).clip(1e-3)).clip(max=1)) ** 3
    start, end = rng.integers(cost.shape), rng.integers(cost.shape)
    axis = rng.integers(2)
    start[axis], end[axis] = 0, cost.shape[axis] - 1
    return STEP * (_cheapest_path(cost, start, end)[::2, ::-1] + 0.25)


def _cheapest_path(cost: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """(K, 2) rows and columns from `end` to `start`, in level and upright steps."""
    from scipy.sparse import csr_matrix  # It is slow to import, and few callers need it.
    from scipy.sparse.csgraph import dijkstra

    cells = np.arange(cost.size).reshape(cost.shape)
    first = np.r_[cells[:-1].ravel(), cells[:, :-1].ravel()]
    second = np.r_[cells[1:].ravel(), cells[:, 1:].ravel()]
    steps = cost.ravel()[first] + cost.ravel()[second]
    graph = csr_matrix((steps, (first, second)), shape=(cost.size, cost.size))
    _, before = dijkstra(graph, False, cells[tuple(start)], return_predecessors=True)
    path = [cells[tuple(end)]]
    while before[path[-1]] >= 0:
        path.append(before[path[-1]])
    return np.column_stack(np.unravel_index(path, cost.shape))


def _left(slopes: np.ndarray, along: tuple[int, int]) -> float:
    return float(cv2.blur(slopes, along).std() / (slopes.std() + 1e-3))
