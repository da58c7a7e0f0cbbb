"""The general model as it ships: without its encoder, which is fetched or named."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from crack_mm import Predictor
from crack_mm.engine.config import load_config
from crack_mm.errors import InputError
from crack_mm.inference.files import read_model
from crack_mm.io import encoder as encoders
from crack_mm.io.maps import read_map
from crack_mm.io.shipped import GENERAL
from crack_mm.ops.counts import dilate
from crack_mm.ops.thinning import thin
from crack_mm.synthetic.cracks import CrackStyle, paint_crack
from crack_mm.synthetic.pavement import cracked_pavement
from tests.layouts import pair, save
from tests.runs import REPO
from tests.test_distributed import finish, port, start  # noqa: F401

PHOTO, MASK = pair(1, (192, 256))
SHORT = ["--cfg-options", "train_dataloader.dataset.length=8", "train_dataloader.num_workers=0"]


def test_the_package_holds_the_trained_part_of_its_config_and_credits_the_data():
    content, card = read_model(GENERAL)
    assert GENERAL.stat().st_size < 3e6
    assert not any(name.startswith("backbone") for name in content["state_dict"])
    configured = card.with_config(load_config(Path("general")).to_dict())
    assert replace(configured, model=card.model) == card
    for source in ("CrackSC", "METU", "SDNET2018", "Poly Haven", "DINOv2"):
        assert source in card.credits


def test_without_the_encoder_predict_stops_and_names_the_ways_out(cli, empty_cache):
    save(Path("a.png"), PHOTO)
    message = cli("predict", "a.png", "--out=out", fails=True)
    assert "--encoder FILE" in message
    assert "--model starter" in message
    assert not Path("out").exists()
    assert "not the general model's encoder" in cli(
        "predict", "a.png", "--out=out", "--encoder=a.png", fails=True
    )


def test_a_damaged_download_is_fetched_again_and_then_refused(monkeypatch):
    tries = []
    monkeypatch.setattr(encoders, "_download", lambda again: tries.append(again) or GENERAL)
    with pytest.raises(InputError, match="checksum"):
        encoders.find_encoder()
    assert tries == [False, True]


def test_a_named_encoder_and_whole_exports_need_no_network(cli, encoder, monkeypatch):
    monkeypatch.setattr(encoders, "_download", None)
    cli("export", "general", "m.safetensors", "m.onnx", "--encoder", encoder)
    plain = Predictor(encoder=encoder, fast=False)(PHOTO)
    assert plain.std() > 0.05
    for name in ("m.safetensors", "m.onnx"):
        np.testing.assert_allclose(Predictor(name, fast=False)(PHOTO), plain, atol=2e-3)
    fast = Predictor(encoder=encoder)(PHOTO)
    assert np.quantile(abs(fast - plain), 0.999) < 0.04


def found_share(mask, truth, tolerance):
    return (thin(truth) & dilate(mask, tolerance)).sum() / thin(truth).sum()


def test_it_finds_a_crack_and_passes_over_joints(cli, encoder):
    tiled = cracked_pavement(np.random.default_rng(0), (192, 256), cracks=0)[0]
    tiled[::48] //= 2
    tiled[:, ::48] //= 2
    save(Path("in/crack.png"), PHOTO)
    save(Path("in/joints.png"), tiled)
    assert "1 of 2 images have cracks" in cli("predict", "in", "--out=out")
    assert found_share(read_map(Path("out/masks/crack.png")) > 0, MASK, 3) > 0.9
    assert "CrackSC" in Path("out/report.html").read_text("utf-8")


def test_a_large_photos_hairline_and_wide_crack_are_found_with_no_setting(encoder):
    rng = np.random.default_rng(0)
    photo = cracked_pavement(rng, (2100, 3000), cracks=0)[0].astype(np.float32)
    style = CrackStyle(width=(2, 2), contrast=(0.6, 0.6), bright=0, networks=0)
    hairline = paint_crack(rng, photo[:1000, :1000], style)
    near = cracked_pavement(rng, (100, 100), cracks=0)[0].astype(np.float32)
    wide = paint_crack(rng, near, replace(style, width=(5, 5), contrast=(0.8, 0.8)))
    wide = cv2.resize(wide.astype(np.float32), (2000, 2000)) > 0.5
    photo[:2000, 1000:][wide] *= 0.2
    predictor = Predictor()
    mask = predictor(photo.clip(0, 255).astype(np.uint8)) > predictor.threshold
    assert found_share(mask[:1000, :1000], hairline, 4) > 0.8
    assert mask[:2000, 1000:][wide].mean() > 0.7


@pytest.mark.parametrize(("config", "folder"), [("finetune", ""), ("label_free", "train/images")])
def test_adapting_starts_from_it_and_its_result_predicts(cli, encoder, own_data, config, folder):
    cli("train", config, "--data-root", own_data / folder, "--work-dir=w", *SHORT)
    adapted, general = (Predictor(name, backend="torch") for name in ("w/epoch_1.pth", "general"))
    assert 0 < abs(adapted(PHOTO) - general(PHOTO)).mean() < 0.01
    assert (adapted.card.zooms, adapted.card.credits) == (general.card.zooms, general.card.credits)


def test_it_trains_on_two_ranks(encoder, own_data, tmp_path, port):  # noqa: F811
    flags = ["--data-root", own_data, "--work-dir", tmp_path, *SHORT, "crop_size=64"]
    flags += [f"model.backbone.pretrained={encoder}"]
    finish(start(REPO / "tools/dist_train.sh", "finetune", 2, *flags, PORT=port))
    assert read_model(tmp_path / "epoch_1.pth")[1].steps == 2
