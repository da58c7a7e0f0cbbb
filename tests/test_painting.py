from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crack_mm import Predictor
from crack_mm.datasets.transforms.painting import GenerateSurface, PaintCracks, PaintDistractors
from crack_mm.errors import InputError
from crack_mm.inference.files import load_model
from crack_mm.io.images import write_image
from crack_mm.io.shipped import STARTER
from crack_mm.measurement.cracks import measure_cracks
from crack_mm.ops import CRACK, IGNORE
from crack_mm.ops.counts import dilate
from crack_mm.synthetic.cracks import CrackStyle, paint_crack
from crack_mm.synthetic.distractors import KINDS
from crack_mm.synthetic.pavement import cracked_pavement
from tests.layouts import pair
from tests.runs import CONFIGS, build_model
from tests.test_predict import finds


def painted(seed, **style):
    photo = np.full((160, 200, 3), 128, np.float32)
    mask = paint_crack(np.random.default_rng(seed), photo, CrackStyle(**style))
    return photo[..., 0] - 128, mask


def sample(label=0, shape=(64, 80)):
    return dict(img=np.full((*shape, 3), 128, np.uint8), gt_seg_map=np.full(shape, label, np.uint8))


@pytest.mark.parametrize("bright", [0, 1])
def test_the_label_lies_where_the_photo_changed(bright):
    for seed in range(20):
        change, mask = painted(seed, width=(2, 12), contrast=(0.6, 0.9), bright=bright)
        change *= 1 if bright else -1
        assert change[mask].mean() > 4 * abs(change[~mask]).mean()
        assert not (abs(change) > 60)[~dilate(mask, 4)].any()


@pytest.mark.parametrize("width", [1.5, 5, 30])
def test_cracks_are_as_wide_as_asked(width):
    masks = [painted(seed, width=(width, width), networks=0)[1] for seed in range(15)]
    found = np.median([measure_cracks(mask)[0].figures["mean_width"] for mask in masks])
    assert found == pytest.approx(width, rel=0.3)


def test_networks_close_into_cells():
    def cells(networks):
        masks = (painted(seed, width=(3, 3), networks=networks)[1] for seed in range(15))
        return sum(
            cv2.connectedComponents((~m).view(np.uint8), connectivity=4)[0] - 2 for m in masks
        )

    assert cells(1) > 2 * cells(0)


@pytest.mark.parametrize("kind", KINDS)
def test_a_distractor_changes_the_photo_and_adds_no_label(kind):
    np.random.seed(0)
    results = [PaintDistractors(3, [kind])(sample()) for _ in range(5)]
    assert any((result["img"] != 128).any() for result in results)
    assert not any(result["gt_seg_map"].any() for result in results)


def test_a_real_crack_under_paint_is_ignored():
    np.random.seed(0)
    assert set(np.unique(PaintDistractors(4, ["paint"])(sample(CRACK))["gt_seg_map"])) == {
        CRACK,
        IGNORE,
    }


@given(st.integers(0, 10**6), st.integers(1, 70), st.integers(1, 70))
def test_any_photo_can_be_painted_repeatably_and_the_cached_one_stays(seed, rows, columns):
    results, original = [], sample(shape=(rows, columns))
    for array in original.values():
        array.flags.writeable = False
    for _ in range(2):
        np.random.seed(seed)
        results.append(PaintCracks(1)(PaintDistractors(3)(dict(original))))
    np.testing.assert_equal(*results)
    assert (results[0]["img"].shape, results[0]["img"].dtype) == ((rows, columns, 3), np.uint8)


def test_surfaces_vary_from_smooth_to_coarse():
    np.random.seed(0)
    spreads = [GenerateSurface(64)({})["img"][..., 1].std() for _ in range(40)]
    assert min(spreads) < 6 < 25 < max(spreads)


def test_the_starter_marks_few_of_the_gaps_between_stones():
    np.random.seed(0)
    photos = [GenerateSurface(128, stones=True)({})["img"] for _ in range(24)]
    assert min(photo.std() for photo in photos) > 5
    assert np.mean([found > 0.5 for found in Predictor("starter").map(photos)]) < 0.015


def test_bad_settings_are_refused():
    for build in (lambda: PaintCracks(width=(4, 2)), lambda: PaintDistractors(kinds=["cat"])):
        with pytest.raises(InputError):
            build()


def test_a_model_learns_cracks_from_crack_free_photos_alone(cli):

    for seed in range(2):
        write_image(
            Path(f"site/{seed}.jpg"), cracked_pavement(np.random.default_rng(seed), (96, 96), 0)[0]
        )
    options = "model.backbone.pretrained=False crop_size=48 train_cfg.max_iters=120"
    options += " train_dataloader.num_workers=0 load_from=None param_scheduler.0.eta_max=6e-3"
    cli(
        "train",
        "label_free_starter",
        "--data-root=site",
        "--work-dir=w",
        "--cfg-options",
        *options.split(),
    )
    photo, truth = pair(1, (96, 128))
    assert finds(Predictor("w/iter_120.pth")(photo) > 0.5, truth)


def test_the_starter_is_small_and_comes_from_its_config():
    segmentor, card = load_model(STARTER)
    assert STARTER.stat().st_size <= 4_000_000
    assert (card.name, card.trained_on) == ("starter", "generated")
    assert str(segmentor) == str(build_model(CONFIGS / "starter.py"))
