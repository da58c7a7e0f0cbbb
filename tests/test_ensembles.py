"""Several models as one, and a trained encoder beside frozen features."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from crack_mm import Predictor
from crack_mm.inference.ensemble import Ensemble
from crack_mm.io.maps import read_map
from tests.layouts import pair
from tests.runs import REPO, TINY, TINY_SMALL, build_model, child, read, resolved


def test_members_with_different_tiles_give_the_mean_of_their_maps(trained):
    first, second = (Predictor(model, backend="torch").pipeline for model in (trained, "starter"))
    first = replace(first, card=replace(first.card, tile=(64, 96), overlap=(16, 16)))
    second = replace(second, card=replace(second.card, tile=(100, 64), overlap=(8, 8)))
    photos = [pair(0, (170, 120))[0], pair(1)[0]]
    expected = [(a + b) / 2 for a, b in zip(first.maps(photos), second.maps(photos), strict=True)]
    both = Ensemble([first, second])
    for found, wanted in zip(both.maps(iter(photos)), expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-6)
    strips = list(both.bands((170, 120), photos[0].__getitem__))
    assert len(strips) > 3
    np.testing.assert_allclose(np.concatenate(strips), expected[0], atol=1e-6)
    assert both.card.threshold == pytest.approx((first.card.threshold + 0.5) / 2)


def test_test_and_predict_average_the_same_models(cli, trained, own_data):
    shared = "--backend=torch", "--tta"
    flags = "--data-root", own_data, "--out=tested", "--json=both.json"
    cli("test", TINY, trained, "--with=starter", *flags, *shared)
    models = "--model", trained, "--with=starter", "--save-maps"
    cli("predict", own_data / "test/images", "--out=predicted", *models, *shared)
    maps = sorted(Path("tested/maps").iterdir())
    assert len(maps) == 5
    for path in maps:
        np.testing.assert_array_equal(read_map(path), read_map(Path("predicted/maps", path.name)))
    assert read("both.json")["model"] == "tiny + starter"
    assert "tiny + starter" in Path("predicted/report.html").read_text()


def test_no_member_may_have_seen_the_test_photos(cli, trained, own_data):
    Path("swapped").mkdir()
    Path("swapped/test").symlink_to(own_data / "train")
    Path("swapped/train").symlink_to(own_data / "test")
    error = cli("test", TINY_SMALL, "starter", "--with", trained, "--data-root=swapped", fails=True)
    assert f"{trained} was trained on 2 of the photos" in error


def test_a_configs_other_models_stay_on_another_data_set():
    flags = dict(stage="test", checkpoint="starter", test_set="cfd", others=["starter"])
    assert resolved("best_deepcrack", **flags).test_cfg.others == ["general", "starter"]


def test_a_paired_encoder_trains_all_but_its_frozen_features(tmp_path):
    config = child(tmp_path, str(REPO / "configs/_base_/models/paired.py"))
    model = build_model(config, **{"backbone.frozen.blocks": [1]})
    model.train()
    model(torch.randn(2, 3, 64, 64), mode="tensor").sum().backward()
    learns = {name: part.grad is not None for name, part in model.backbone.named_parameters()}
    assert all(learnt != name.startswith("frozen.") for name, learnt in learns.items())
    assert model.pyramid.channels[4] == 672 + 256
