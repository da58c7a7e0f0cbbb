import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage import draw, morphology
from torch.nn import functional as F

from crack_mm.ops import IGNORE
from crack_mm.ops.geometry import apply_symmetry, resize_any, resize_mask, resize_target
from crack_mm.ops.predictions import crack_probability
from crack_mm.ops.ridges import suppress_non_maxima
from crack_mm.ops.thinning import thin
from crack_mm.ops.upconv import conv_upsampled_with_skip, split_weight

seeds = st.integers(0, 10_000)


def test_the_eight_symmetries_differ():
    square = np.arange(9).reshape(3, 3)
    assert len({apply_symmetry(square, index).tobytes() for index in range(8)}) == 8


@given(st.lists(st.integers(0, 99), min_size=4, max_size=4), st.integers(20, 250))
def test_a_thin_line_stays_connected_at_any_zoom(ends, side):
    mask = np.zeros((100, 100), bool)
    mask[draw.line(*ends)] = True
    assert ndimage.label(resize_mask(mask, (side, side)), np.ones((3, 3)))[1] == 1


def test_shrinking_keeps_a_wide_crack_its_width_and_ignored_pixels_ignored():
    target = np.zeros((100, 100), np.uint8)
    target[21:41], target[80:] = 1, IGNORE
    small = resize_target(target, (30, 30))
    assert (small == 1).sum() == 6 * 30
    assert (small[24:] == IGNORE).all()


def test_drawing_small_loses_no_pixel():
    mask = np.zeros((1000, 1000), bool)
    mask[501, 3] = True
    assert resize_any(mask, (10, 10)).sum() == 1


@given(seeds, st.floats(0, 6))
def test_thinning_equals_scikit_image(seed, blur):
    mask = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(40, 50)), blur) > 0
    np.testing.assert_array_equal(thin(mask), morphology.thin(mask))


@pytest.mark.parametrize("degrees", [2, 30, 45, 90, 135])
def test_suppression_keeps_only_the_crest_of_a_ridge(degrees):
    rows, columns = np.mgrid[-30:31, -30:31]
    distance = np.abs(rows * np.cos(np.radians(degrees)) - columns * np.sin(np.radians(degrees)))
    kept = suppress_non_maxima(np.exp(-(distance**2) / 8))[10:-10, 10:-10] > 0.5
    distance = distance[10:-10, 10:-10]
    assert distance[kept].max() < 1
    assert kept[distance < 0.1].all()


def test_the_fast_merge_equals_the_plain_one():
    torch.manual_seed(0)
    coarse, skip, weight = (
        torch.randn(2, 3, 4, 5),
        torch.randn(2, 2, 8, 10),
        torch.randn(6, 5, 3, 3),
    )
    plain = F.conv2d(torch.cat([F.interpolate(coarse, scale_factor=2), skip], 1), weight, padding=1)
    torch.testing.assert_close(
        conv_upsampled_with_skip(coarse, skip, *split_weight(weight, 3), None), plain
    )


def test_one_channel_holds_probabilities_and_two_hold_logits():
    assert crack_probability(torch.full((1, 1, 1), 0.25)) == 0.25
    assert crack_probability(torch.tensor([0.0, np.log(3)]).view(2, 1, 1)) == pytest.approx(0.75)
