"""The one scorer behind `CrackMetric` and `crack-mm score`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crack_mm.errors import InputError
from crack_mm.evaluation import measures
from crack_mm.evaluation.protocols import PROTOCOLS, count_areas
from crack_mm.ops.counts import count_within

MAX_TOLERANCE = 50
MAX_THRESHOLDS = 10_000
USUAL_GRID = np.arange(1, 100) / 100
_HALF = np.array([0.5])


@dataclass(frozen=True)
class ImageCounts:
    """All that scores need of one image.

    Attributes:
        matched: (T, 4) counts under the protocol.
        exact: (T, 4) counts with no tolerance.
        mask_exact: (4,) counts of the mask that a user gets, with no tolerance.
        mask_matched: (4,) counts of that mask's centre lines, under `centreline` only.
    """

    matched: np.ndarray
    exact: np.ndarray
    mask_exact: np.ndarray
    mask_matched: np.ndarray | None


class Scorer:
    """Counts images one at a time, and then sums them up.

    Args:
        tolerance: In pixels; None for the protocol's usual one. `boundary` always uses its own.
        thresholds: The grid; by default 0.01, 0.02 ... 0.99.
    """

    def __init__(
        self,
        protocol: str = "relaxed",
        tolerance: float | None = None,
        thresholds: Sequence[float] | None = None,
    ) -> None:
        if protocol not in PROTOCOLS:
            raise InputError(f"There is no protocol {protocol!r}. Choose from {list(PROTOCOLS)}.")
        self.name = protocol
        self.protocol = PROTOCOLS[protocol]
        if tolerance is None or protocol == "boundary":
            tolerance = self.protocol.tolerance
        if not 0 <= tolerance <= MAX_TOLERANCE:
            raise InputError(f"The tolerance is {tolerance}. Give 0 to {MAX_TOLERANCE} pixels.")
        self.tolerance = int(tolerance) if tolerance == int(tolerance) else tolerance
        grid = USUAL_GRID if thresholds is None else np.unique(thresholds).astype(float)
        if not (0 < len(grid) <= MAX_THRESHOLDS and grid[0] >= 0 and grid[-1] <= 1):
            raise InputError(f"Give 1 to {MAX_THRESHOLDS} thresholds, each from 0 to 1.")
        self.thresholds = grid

    def count(self, scores: np.ndarray, target: np.ndarray, mask: np.ndarray) -> ImageCounts:
        """Takes a (H, W) map, its target, and its boolean mask at the model's own threshold."""
        binary = mask.view(np.uint8)
        mask_matched = None
        if self.name == "centreline":
            mask_matched = self.protocol.count(binary * 255, target, _HALF, self.tolerance)[0]
        return ImageCounts(
            self.protocol.count(scores, target, self.thresholds, self.tolerance),
            count_areas(scores, target, self.thresholds, 0),
            count_within(binary, target, 1, 0)[0],
            mask_matched,
        )

    def summarise(self, images: Sequence[ImageCounts]) -> dict[str, Any]:
        matched = np.stack([image.matched for image in images])
        exact = np.stack([image.exact for image in images])
        each, pooled = self.protocol.f1(matched), self.protocol.f1(matched.sum(0))
        if self.protocol.pools_images:
            by_threshold = pooled
            ois = self.protocol.f1(matched[np.arange(len(images)), _best(each, matched)].sum(0))
        else:
            by_threshold, ois = each.mean(0), each.max(1).mean()
        scores = {
            "ODS": by_threshold.max(),
            "OIS": ois,
            "cODS": pooled.max(),
            "AIU": measures.iou(exact).mean(),
            **_exact_scores(np.sum([image.mask_exact for image in images], axis=0)),
            **self._centreline_scores(images),
            "ODS_threshold": self.thresholds[by_threshold.argmax()],
            **self._best_threshold(exact.sum(0)),
        }
        return {key: float(value) for key, value in scores.items()} | {
            "protocol": self.name,
            "tolerance": self.tolerance,
            "grid": _describe_grid(self.thresholds),
            "images": len(images),
        }

    def curve(self, images: Sequence[ImageCounts]) -> dict[str, list[float]]:
        """Pooled precision and recall under the protocol, at each threshold."""
        pooled = np.sum([image.matched for image in images], axis=0)
        return {
            "threshold": self.thresholds.tolist(),
            "precision": self.protocol.precision(pooled).tolist(),
            "recall": self.protocol.recall(pooled).tolist(),
        }

    def image_scores(self, image: ImageCounts, ods_threshold: float) -> dict[str, float]:
        f1 = self.protocol.f1(image.matched)
        return {
            "F1_at_ODS": float(f1[np.searchsorted(self.thresholds, ods_threshold)]),
            "best_F1": float(f1.max()),
            "AIU": float(measures.iou(image.exact).mean()),
            "exact_F1": float(_exact_f1(image.mask_exact)),
        }

    def _centreline_scores(self, images: Sequence[ImageCounts]) -> dict[str, np.ndarray]:
        counts = [image.mask_matched for image in images if image.mask_matched is not None]
        return {"clIoU": measures.iou(np.sum(counts, axis=0))} if counts else {}

    def _best_threshold(self, exact: np.ndarray) -> dict[str, float]:
        """The threshold for a model to keep. A tolerance would favour masks that are too wide."""
        f1 = _exact_f1(exact)
        if not exact[0, 3] or not f1.max():
            return {}
        return {"best_threshold": min(self.thresholds[f1 == f1.max()], key=lambda t: abs(t - 0.5))}


def _best(f1: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each image's best threshold. Of equals, it is the one with the fewest false alarms."""
    false_alarms = counts[..., 1] - counts[..., 0]
    return np.where(f1 == f1.max(1, keepdims=True), false_alarms, np.inf).argmin(1)


def _exact_f1(counts: np.ndarray) -> np.ndarray:
    return PROTOCOLS["two-sided"].f1(counts)


def _exact_scores(counts: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "precision": measures.precision(counts),
        "recall": measures.recall(counts),
        "F1": _exact_f1(counts),
        "IoU": measures.iou(counts),
    }


def _describe_grid(thresholds: np.ndarray) -> str:
    return f"{len(thresholds)} from {thresholds[0]:g} to {thresholds[-1]:g}"


def describe_protocol(result: dict[str, Any]) -> str:
    """Such as `relaxed, 2 px`. Scores are comparable only if this is equal."""
    unit = " x diagonal" if result["protocol"] == "boundary" else " px"
    grid = result.get("grid")
    unusual = "" if grid in (None, _describe_grid(USUAL_GRID)) else f", thresholds: {grid}"
    return f"{result['protocol']}, {result['tolerance']:g}{unit}{unusual}"


def describe_scores(result: dict[str, Any]) -> str:
    def line(*keys: str) -> str:
        return "  ".join(f"{key} {result[key]:.4f}" for key in keys if key in result)

    return (
        f"{result['images']} images; {describe_protocol(result)}\n"
        f"  {line('ODS', 'OIS', 'cODS', 'AIU', 'clIoU')}\n"
        f"  Exact pixels, at the working threshold: {line('precision', 'recall', 'F1', 'IoU')}"
    )
