"""Counts between centre lines, which have to be thinned anew at each threshold."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import maximum_flow
from scipy.spatial import KDTree

from crack_mm.ops import CRACK
from crack_mm.ops.counts import without_ignored
from crack_mm.ops.thinning import thin

# Gives the matched predicted and labelled pixels from a (predicted, labelled) adjacency matrix.
Matcher = Callable[[csr_matrix], tuple[int, int]]


def one_to_one(near: csr_matrix) -> tuple[int, int]:
    """The size of a maximum matching, which is unique even though the matching is not.

    It is found as a flow from a source through both sides to a sink. SciPy's
    `maximum_bipartite_matching` takes seconds on some pairs of long, parallel lines.
    """
    predicted, labelled = near.shape
    source, sink = predicted + labelled, predicted + labelled + 1
    rows, columns = near.nonzero()
    tails = np.r_[np.full(predicted, source), rows, predicted + np.arange(labelled)]
    heads = np.r_[np.arange(predicted), predicted + columns, np.full(labelled, sink)]
    network = csr_matrix(
        (np.ones(len(tails), np.int32), (tails, heads)), shape=(sink + 1, sink + 1)
    )
    matched = int(maximum_flow(network, source, sink).flow_value)
    return matched, matched


def any_partner(near: csr_matrix) -> tuple[int, int]:
    return int(np.count_nonzero(np.diff(near.indptr))), len(np.unique(near.indices))


def count_thinned(
    levels: np.ndarray, target: np.ndarray, steps: int, radius: float, match: Matcher
) -> np.ndarray:
    """Counts, as in `ops.counts`, between the thinned prediction and the thinned label."""
    levels = without_ignored(levels, target)
    labelled = _points(thin(target == CRACK))
    counts = np.zeros((steps, 4), np.int64)
    counts[:, 3] = labelled.n
    start = 0
    for level in np.unique(levels[levels > 0]):  # Between these, the prediction does not change.
        predicted = _points(thin(levels >= level))
        pairs = predicted.sparse_distance_matrix(labelled, radius, output_type="ndarray")
        edges = np.ones(len(pairs), bool), (pairs["i"], pairs["j"])
        hits, found = match(csr_matrix(edges, shape=(predicted.n, labelled.n)))
        counts[start:level, :3] = hits, predicted.n, found
        start = level
    return counts


def _points(mask: np.ndarray) -> KDTree:
    points = np.stack(np.divmod(np.flatnonzero(mask), mask.shape[1]), axis=1)
    return KDTree(points, balanced_tree=False, compact_nodes=False)
