"""Scores from counts (see `ops.counts`) whose last axis has length 4. None is ever NaN."""

import numpy as np


def precision(counts: np.ndarray) -> np.ndarray:
    """With no prediction, it is 1 if there was nothing to find, and 0 otherwise."""
    return _ratio(counts[..., 0], counts[..., 1], counts[..., 3] == 0)


def recall(counts: np.ndarray) -> np.ndarray:
    """Matched label pixels over label pixels."""
    return _ratio(counts[..., 2], counts[..., 3], counts[..., 1] == 0)


def relaxed_recall(counts: np.ndarray) -> np.ndarray:
    """`TP / (TP + FN)`, where TP is counted among the predicted pixels."""
    hits, predicted, found, labelled = np.moveaxis(counts, -1, 0)
    return _ratio(hits, hits + labelled - found, predicted == 0)


def centreline_precision(counts: np.ndarray) -> np.ndarray:
    """`TP / (TP + FP)`, where TP is counted among the label's pixels."""
    hits, predicted, found, labelled = np.moveaxis(counts, -1, 0)
    return _ratio(found, found + predicted - hits, labelled == 0)


def harmonic_mean(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return _ratio(2 * first * second, first + second, 0)


def iou(counts: np.ndarray) -> np.ndarray:
    """Matched label pixels over label pixels and false alarms. An empty union gives 1."""
    hits, predicted, found, labelled = np.moveaxis(counts, -1, 0)
    return _ratio(found, labelled + predicted - hits, 1)


def _ratio(part: np.ndarray, whole: np.ndarray, if_empty: np.ndarray | int) -> np.ndarray:
    return np.where(whole > 0, part / np.where(whole > 0, whole, 1), if_empty)
