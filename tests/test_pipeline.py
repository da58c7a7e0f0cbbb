from collections import Counter

import numpy as np
import pytest
from mmengine.registry import init_default_scope
from mmseg.registry import DATASETS
from scipy import ndimage

from crack_mm.datasets import cache, crack
from crack_mm.datasets.samplers import PhotoWindowSampler
from crack_mm.datasets.transforms import loading
from crack_mm.datasets.transforms.augmenting import RandomLighting, RandomZoomCrop
from crack_mm.engine.config import load_config
from crack_mm.errors import InputError
from tests.layouts import SHAPE, pair, save, save_pairs, white_on_black
from tests.runs import TINY


def training_set(root, **changes):
    init_default_scope("mmseg")
    return DATASETS.build(
        dict(load_config(TINY).train_dataloader.dataset, data_root=root, **changes)
    )


def test_an_epoch_holds_each_symmetry_of_each_photo_once(own_data):
    steps = ["LoadPhoto", "LoadCrackLabel", "ApplySymmetry"]
    dataset = training_set(own_data, pipeline=[dict(type=step) for step in steps])
    assert len({sample["gt_seg_map"].tobytes() for sample in dataset}) == len(dataset) == 16


def test_the_label_stays_on_its_crack(tmp_path):
    mask = ndimage.binary_dilation(pair()[1], iterations=2)
    save(tmp_path / "images/a.png", white_on_black(~mask))
    save(tmp_path / "masks/a.png", mask)
    np.random.seed(0)
    for sample in training_set(tmp_path):
        target, dark = sample["data_samples"].gt_sem_seg.data[0], sample["inputs"][0] < 128
        assert (dark == (target == 1))[target != 255].float().mean() > 0.95


def test_zooming_out_keeps_a_thin_crack_connected_and_ignores_the_padding():
    target = np.eye(100, dtype=np.uint8)
    results = dict(img=np.full((100, 100, 3), 90, np.uint8), gt_seg_map=target)
    results = RandomZoomCrop(64, zoom=(0.5, 0.5))(results)
    assert ndimage.label(results["gt_seg_map"] == 1, np.ones((3, 3)))[1] == 1
    assert (results["gt_seg_map"] == 255).sum() == 64**2 - 50**2
    assert (results["img"] == 90).all()


def test_lighting_stays_in_its_ranges():
    np.random.seed(0)
    flat = np.full((64, 64, 3), 128, np.uint8)
    photos = np.array([RandomLighting()(dict(img=flat))["img"] for _ in range(60)])
    assert 20 < np.abs(photos.mean((1, 2, 3)) - 128).max() < 25.5
    assert 4 < photos.std((1, 2, 3)).max() < 5.2


def test_photos_that_overflow_the_cache_are_still_decoded_about_once(tmp_path, monkeypatch):
    pixels = SHAPE[0] * SHAPE[1]
    monkeypatch.setattr(cache, "CACHE_BYTES", 10 * pixels * cache.BYTES_PER_PIXEL)
    monkeypatch.setattr(crack, "PIXELS_PER_VISIT", pixels // 3)
    decoded, as_photo = Counter(), loading.as_photo
    monkeypatch.setattr(loading, "as_photo", lambda p: decoded.update([p]) or as_photo(p))
    save_pairs(tmp_path / "images", tmp_path / "masks", map(str, range(40)))
    dataset = training_set(tmp_path, pipeline=[dict(type="LoadPhoto", cache=True)])
    order = list(PhotoWindowSampler(dataset, seed=0))
    seen = [dataset[index]["img_path"] for index in order]
    assert sorted(order) == list(range(40 * 8 * 3))
    assert decoded.total() <= 44
    assert np.mean([len(set(seen[i : i + 8])) for i in range(0, len(seen), 8)]) > 4
    assert len(dataset.pipeline.transforms[0].cache._arrays) == 10


def test_the_stock_label_loader_is_refused(own_data):
    with pytest.raises(InputError, match="LoadCrackLabel"):
        training_set(own_data, pipeline=[dict(type="LoadAnnotations")])
