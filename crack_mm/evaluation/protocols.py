"""The meanings that "ODS" has in this field. `docs/scoring.md` defines each."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from crack_mm.evaluation import measures
from crack_mm.ops.counts import count_within, to_levels, without_ignored

Measure = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Protocol:
    """How pixels are matched, and how the matches become scores.

    Attributes:
        count: Gives (T, 4) counts from a map, a target, the thresholds and the tolerance.
        tolerance: The usual one, in pixels; under `boundary`, a fixed share of the diagonal.
        pools_images: Whether ODS and OIS add up counts over images, or average their F1.
    """

    count: Callable[[np.ndarray, np.ndarray, np.ndarray, float], np.ndarray]
    tolerance: float
    precision: Measure = measures.precision
    recall: Measure = measures.recall
    pools_images: bool = False

    def f1(self, counts: np.ndarray) -> np.ndarray:
        return measures.harmonic_mean(self.precision(counts), self.recall(counts))


def count_areas(
    scores: np.ndarray, target: np.ndarray, thresholds: np.ndarray, tolerance: float
) -> np.ndarray:
    return count_within(to_levels(scores, thresholds), target, len(thresholds), tolerance)


# The next two import scipy only when used: that takes as long as scoring a hundred maps.
def count_centrelines(
    scores: np.ndarray, target: np.ndarray, thresholds: np.ndarray, tolerance: float
) -> np.ndarray:
    from crack_mm.ops.matching import any_partner, count_thinned

    levels = to_levels(scores, thresholds)
    return count_thinned(levels, target, len(thresholds), tolerance, any_partner)


def count_boundaries(
    scores: np.ndarray, target: np.ndarray, thresholds: np.ndarray, tolerance: float
) -> np.ndarray:
    from crack_mm.ops.matching import count_thinned, one_to_one
    from crack_mm.ops.ridges import suppress_non_maxima

    top = np.iinfo(scores.dtype).max if scores.dtype.kind == "u" else 1
    ridges = suppress_non_maxima(without_ignored(scores, target).astype(np.float64) / top)
    levels = to_levels(ridges.astype(np.float32), thresholds)
    radius = tolerance * np.hypot(*target.shape)
    return count_thinned(levels, target, len(thresholds), radius, one_to_one)


PROTOCOLS = {
    "relaxed": Protocol(count_areas, 2, recall=measures.relaxed_recall),
    "two-sided": Protocol(count_areas, 2),
    "boundary": Protocol(count_boundaries, 0.0075, pools_images=True),
    "centreline": Protocol(
        count_centrelines, 4, precision=measures.centreline_precision, pools_images=True
    ),
}
