import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from skimage.morphology import thin

from crack_mm.errors import InputError
from crack_mm.evaluation.metric import CrackMetric
from crack_mm.evaluation.protocols import PROTOCOLS
from crack_mm.evaluation.scorer import Scorer
from crack_mm.ops.counts import to_levels
from crack_mm.ops.matching import count_thinned, one_to_one

GRID = [0.0, 0.2, 0.5, 0.8]
seeds = st.integers(0, 10_000)


def random_images(seed):
    """8-bit maps with targets, some of them empty and some with ignored pixels."""
    rng = np.random.default_rng(seed)
    for _ in range(3):
        shape = rng.integers(1, 14, 2)
        scores = rng.integers(0, 6, shape) * 51 * (rng.random(shape) < rng.choice([0, 0.2, 0.9]))
        target = (rng.random(shape) < rng.choice([0, 0.05, 0.3])).astype(np.uint8)
        target[rng.random(shape) < rng.choice([0, 0.2])] = 255
        yield scores.astype(np.uint8), target


def summary(images, *settings):
    scorer = Scorer(*settings)
    return scorer.summarise(
        [scorer.count(s, t, s > (127 if s.dtype == np.uint8 else 0.5)) for s, t in images]
    )


def brute_force(predicted, label, tolerance):
    near = cdist(np.argwhere(predicted), np.argwhere(label)) <= tolerance
    return np.array([near.any(1).sum(), predicted.sum(), near.any(0).sum(), label.sum()])


def f1(protocol, hits, predicted, found, labelled):
    if not predicted and not labelled:
        return 1
    if protocol == "two-sided":
        return 2 / (predicted / hits + labelled / found) if hits else 0
    true = hits if protocol == "relaxed" else found
    return 2 * true / (2 * true + predicted - hits + labelled - found)


@given(seeds, st.sampled_from([0, 1, 1.5, 2, 3]), st.sampled_from(["relaxed", "two-sided"]))
def test_one_pass_equals_brute_force(seed, tolerance, protocol):
    images = list(random_images(seed))
    masks = [[((s / 255 > t) & (y != 255), y == 1) for t in GRID] for s, y in images]
    counts = np.array([[brute_force(*pair, tolerance) for pair in row] for row in masks])
    each = np.array([[f1(protocol, *c) for c in row] for row in counts])
    exact = sum(brute_force(*row[2], 0) for row in masks)
    expected = dict(
        ODS=each.mean(0).max(),
        OIS=each.max(1).mean(),
        cODS=max(f1(protocol, *c) for c in counts.sum(0)),
        AIU=np.mean(
            [(p & y).sum() / (p | y).sum() if (p | y).any() else 1 for r in masks for p, y in r]
        ),
        F1=f1("relaxed", *exact),
    )
    for maps in (images, [((s / 255).astype(np.float32), y) for s, y in images]):
        scores = summary(maps, protocol, tolerance, GRID)
        assert {key: scores[key] for key in expected} == pytest.approx(expected)


@given(seeds)
def test_centreline_equals_brute_force(seed):
    images = list(random_images(seed))
    counts = np.sum(
        [
            [brute_force(thin((s / 255 > t) & (y != 255)), thin(y == 1), 4) for t in GRID]
            for s, y in images
        ],
        axis=0,
    )
    hits, predicted, found, labelled = counts[2]
    union = labelled + predicted - hits
    scores = summary(images, "centreline", None, GRID)
    assert scores["clIoU"] == pytest.approx(found / union if union else 1)
    assert scores["ODS"] == pytest.approx(max(f1("centreline", *c) for c in counts))


@given(seeds)
def test_one_to_one_matching_equals_an_optimal_assignment(seed):
    for scores, target in random_images(seed):
        counts = count_thinned(to_levels(scores, np.array(GRID)), target, 4, 2.5, one_to_one)
        for threshold, row in zip(GRID, counts, strict=True):
            predicted = thin((scores / 255 > threshold) & (target != 255))
            near = cdist(np.argwhere(predicted), np.argwhere(thin(target == 1))) <= 2.5
            matched = near[linear_sum_assignment(near, maximize=True)].sum()
            assert row.tolist() == [matched, len(near), matched, near.shape[1]]


def test_boundary_matches_each_label_pixel_once_within_its_share_of_the_diagonal():
    target = np.zeros((300, 400), np.uint8)  # The diagonal is 500, so the radius is 3.75.
    target[100, 50:350] = 1

    def ods(*rows):
        scores = np.zeros(target.shape, np.uint8)
        scores[list(rows), 50:350] = 255
        return summary([(scores, target)], "boundary")["ODS"]

    assert (ods(103), ods(104), ods(97, 103)) == pytest.approx((1, 0, 2 / 3))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_empty_labels_follow_the_rule(protocol):
    empty, marked = np.zeros((20, 20), np.uint8), np.zeros((20, 20), np.uint8)
    marked[10, 6:14] = 255
    keys = ("ODS", "OIS", "cODS", "AIU", "precision", "recall", "F1", "IoU")
    assert {summary([(empty, empty)], protocol)[key] for key in keys} == {1}
    assert {summary([(marked, empty)], protocol)[key] for key in keys} == {0}
    assert {summary([(empty, marked // 255)], protocol)[key] for key in keys} == {0}


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_ignored_pixels_change_no_score(protocol):
    rng = np.random.default_rng(0)
    scores, target = rng.random((30, 30)), (rng.random((30, 30)) < 0.2).astype(np.uint8)
    target[:, 15:] = 255
    other = np.where(target == 255, 1 - scores, scores)
    assert summary([(scores, target)], protocol) == summary([(other, target)], protocol)


def metric_scores(seg_logits, mask, target):
    metric = CrackMetric()
    fields = dict(seg_logits=seg_logits, pred_sem_seg=mask, gt_sem_seg=target)
    metric.process(None, [{key: dict(data=value) for key, value in fields.items()}])
    return metric.evaluate(1)


def test_the_metric_scores_one_and_two_channels_alike():
    torch.manual_seed(0)
    logits, target = torch.randn(1, 20, 20), (torch.rand(1, 20, 20) < 0.05).long()
    one = metric_scores(logits.sigmoid(), logits > 0, target)
    assert metric_scores(torch.cat([-logits, logits]) / 2, logits > 0, target) == one
    assert 0 < one["ODS"] < 1


def test_the_metric_refuses_a_broken_prediction():
    broken = torch.full((1, 2, 2), torch.nan)
    with pytest.raises(InputError, match="not finite"):
        metric_scores(broken, broken > 0, torch.zeros(1, 2, 2))
