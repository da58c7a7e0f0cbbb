import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from crack_mm.report.overlays import FALSE_ALARM, FOUND, MISSED, comparison
from tests.runs import CONFIGS, TINY, build_model, read

STOCK_MODEL = """
_base_ = [{datasets!r}, {runtime!r}]
model = dict(
    type="EncoderDecoder",
    data_preprocessor=dict(type="SegDataPreProcessor", mean=[114], std=[57], size=(288, 288)),
    backbone=dict(type="ResNet", depth=18, num_stages=1, strides=[1], dilations=[1],
                  out_indices=[0]),
    decode_head=dict(type="FCNHead", in_channels=64, channels=8, num_classes=2),
    test_cfg=dict(mode="whole"),
)
"""


@pytest.mark.parametrize("protocol", ["relaxed", "boundary", "centreline"])
def test_saved_maps_score_as_the_run_did(cli, own_data, trained, protocol):
    flags = ["--protocol", protocol, "--json"]
    cli(
        "test",
        TINY,
        trained,
        "--data-root",
        own_data,
        "--tta",
        "--out",
        "o",
        "--show-dir",
        "s",
        *flags,
        "a.json",
    )
    cli("score", "o/maps", own_data, "--split", "test", *flags, "b.json")
    tested, scored = read("a.json"), read("b.json")
    for key in ("ODS", "OIS", "cODS", "AIU", "tolerance", "images"):
        assert scored[key] == pytest.approx(
            tested[key], abs=0.02 if protocol == "boundary" else 0.005
        )
    assert set(np.unique(Image.open("o/masks/000.png"))) == {0, 255}
    assert len(list(Path("s").iterdir())) == 5


def test_outputs_never_replace_the_labels(cli, own_data, trained):
    message = cli(
        "test", TINY, trained, "--data-root", own_data, "--out", own_data / "test", fails=True
    )
    assert "holds the data set's own files" in message


def test_a_picture_shows_single_pixels_of_a_large_photo():
    photo = np.full((3000, 4000, 3), 128, np.uint8)
    mask, target = np.zeros(photo.shape[:2], bool), np.zeros(photo.shape[:2], np.uint8)
    mask[101, 101] = mask[1001, 1001] = target[102, 101] = target[2001, 2001] = 1
    picture = comparison(photo, mask, target, tolerance=2)[:1152]
    assert [(picture == c).all(axis=2).sum() for c in (FOUND, MISSED, FALSE_ALARM)] == [1, 1, 1]


def test_a_checkpoint_that_does_not_fit_is_refused(cli, own_data, trained):
    message = cli("test", CONFIGS / "custom.py", trained, "--data-root", own_data, fails=True)
    assert "does not fit the config's model" in message


def test_a_damaged_checkpoint_is_refused(cli, own_data, trained):
    Path("cut.pth").write_bytes(trained.read_bytes()[:100_000])
    assert "not a whole checkpoint" in cli(
        "test", TINY, "cut.pth", "--data-root", own_data, fails=True
    )


def test_testing_runs_no_code_from_the_checkpoint(cli, own_data, trained):
    class MakesAFolder:
        def __reduce__(self):
            return shutil.copy, (str(TINY), "ran")

    torch.save(torch.load(trained, weights_only=False) | {"extra": MakesAFolder()}, "odd.pth")
    assert "ODS" in cli("test", TINY, "odd.pth", "--data-root", own_data)
    assert not Path("ran").exists()


def test_a_stock_two_channel_model_is_scored_with_and_without_tta(cli, own_data):
    bases = CONFIGS.parent / "_base_"
    paths = dict(
        datasets=str(bases / "datasets/custom.py"), runtime=str(bases / "default_runtime.py")
    )
    Path("stock.py").write_text(STOCK_MODEL.format(**paths))
    torch.manual_seed(0)
    torch.save(build_model(Path("stock.py")).state_dict(), "stock.pth")
    shared = ["stock.py", "stock.pth", "--data-root", own_data, "--json"]
    cli("test", *shared, "plain.json")
    cli("test", *shared, "tta.json", "--tta", "--cfg-options", "tta_model.scales=[1.0]")
    assert read("plain.json") | dict(tta=True, views="x1") == read("tta.json")
    assert read("plain.json")["ODS"] > 0


def test_repeat_goes_on_where_it_stopped_and_never_mixes_recipes(cli, own_data):
    shared = ["repeat", TINY, "--data-root", own_data, "--work-dir", "w"]
    cli(*shared, "--seeds", 1)
    first = Path("w/seed_0/test.json").stat().st_mtime_ns
    assert "| relaxed, 2 px | 2 |" in cli(*shared, "--seeds", 2)
    assert Path("w/seed_0/test.json").stat().st_mtime_ns == first
    assert read("w/seed_1/test.json")["seed"] == 1
    assert "| relaxed, 2 px | 2 |" in cli("table", "w")
    assert "yours differs" in cli(*shared, "--cfg-options", "train_cfg.max_epochs=3", fails=True)


def test_the_work_folders_config_tests_and_stays_as_it_was(cli, trained):
    config = trained.with_name("tiny.py")
    before = config.read_text()
    assert "test: 5 images" in cli("test", config, trained, "--tta")
    assert config.read_text() == before


def test_a_hold_out_that_the_model_was_trained_on_is_refused(cli, own_data, trained):
    message = cli("test", TINY, trained, "--data-root", own_data / "train", fails=True)
    assert "trained on 1 of the photos" in message
