"""Files that releases really wrote; tests/released/write.py has them write these."""

import csv
import lzma
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from mmseg.apis import inference_model, init_model

from crack_mm import Predictor
from crack_mm.inference.files import read_model
from crack_mm.io.photos import read_photo
from crack_mm.synthetic.pavement import write_data_set
from tests.layouts import save
from tests.runs import read
from tests.surveys import lengths, table

RELEASED = Path(__file__).with_name("released")


@pytest.fixture
def unpack(cli):
    def copy(version):
        shutil.copytree(RELEASED / version, ".", dirs_exist_ok=True)
        Path("epoch_20.pth").write_bytes(lzma.decompress(Path("epoch_20.pth.xz").read_bytes()))
        Path("config.txt").rename("tiny.py")
        return np.load("answer.npz")

    return copy


@pytest.mark.parametrize(
    ("version", "name"),
    [
        ("0.1.0", "epoch_20.pth"),
        ("0.2.0", "epoch_20.pth"),
        ("0.2.0", "model.safetensors"),
        ("0.2.0", "model.onnx"),
    ],
)
def test_a_model_gives_the_answer_and_the_threshold_that_it_gave(cli, unpack, version, name):
    answer = unpack(version)
    assert answer["threshold"] != 0.5
    assert answer["map"].std() > 0.005
    names = [name]
    if name != "model.onnx":
        cli("export", name, "again.safetensors")
        names.append("again.safetensors")
    for predictor in (Predictor(name, "cpu", fast=False) for name in names):
        np.testing.assert_allclose(predictor("photo.png"), answer["map"], atol=2e-3)
        assert predictor.threshold == pytest.approx(answer["threshold"])
        assert (predictor.card.name, predictor.card.trained_on) == ("tiny", "data")
        assert [np.ravel(scale)[0] for scale in predictor.card.scales] == [0.5, 1, 1.25]


@pytest.mark.parametrize("version", ["0.1.0", "0.2.0"])
def test_a_checkpoint_tests_as_it_did_and_serves_the_stock_apis(cli, unpack, version):
    answer = unpack(version)
    write_data_set(Path("data"), dict(train=4, val=2, test=2), (64, 96))
    cli("test", "tiny.py", "epoch_20.pth", "--json=new.json", "--backend=torch")
    assert "| relaxed, 2 px | 1 |" in cli("table", "scores.json")
    if version == "0.2.0":  # The first release generated other photos.
        for score in ("ODS", "F1"):
            assert read("new.json")[score] == pytest.approx(read("scores.json")[score], abs=0.01)
    model = init_model("tiny.py", "epoch_20.pth", "cpu")
    assert model.decode_head.threshold == pytest.approx(answer["threshold"])
    found = inference_model(model, "photo.png").seg_logits.data[0]
    np.testing.assert_allclose(found, answer["map"], atol=0.05)


def test_a_training_resumes(cli, unpack):
    unpack("0.2.0")
    write_data_set(Path("data"), dict(train=4, val=2, test=2), (64, 96))
    Path("last_checkpoint").write_text("epoch_20.pth")
    options = ["train_cfg.max_epochs=21", "tta_model=None", "optim_wrapper.optimizer.fused=None"]
    cli("train", "tiny.py", "--work-dir=.", "--resume", "--cfg-options", *options)
    assert read_model(Path("epoch_21.pth"))[1].steps == 21 * 4


def test_a_results_folder_keeps_its_corrected_mask(cli, unpack):
    unpack("0.2.0")
    os.utime("photo.png", ns=(0, 0))
    flags = ["--out=results", "--model=model.safetensors", "--mm-per-px=2"]
    assert "earlier_run" not in cli("predict", "photo.png", *flags)
    with Path("results/cracks.csv").open(encoding="utf-8-sig") as file:
        assert [row["length"] for row in csv.DictReader(file)] == ["120.0"]
    assert "corrected by hand" in Path("results/report.html").read_text()


def test_a_results_folder_is_reported_without_its_photos(cli, unpack):
    unpack("0.2.0")
    cli("report", "results", "r.geojson", "r.pdf")
    (crack,) = (feature["properties"] for feature in read("r.geojson")["features"])
    assert (crack["length"], crack["mean_width"], crack["width_source"]) == (60, 4, "mask")


@pytest.mark.parametrize("is_same", [True, False])
def test_a_correction_goes_to_its_photo_wherever_that_is_and_to_no_other(survey, unpack, is_same):
    unpack("0.2.0")
    Path("results").rename("out")
    save(Path("moved/deck/photo.png"), read_photo(Path("photo.png"))[:: 1 if is_same else -1])
    for _ in range(2):
        survey("moved")
        corrected = [row["image"] for row in table("images") if row["corrected"] == "True"]
        assert corrected == ["deck/photo.png" if is_same else "photo.png"]
        assert lengths(corrected[0]) == [60]


def test_resuming_from_a_damaged_checkpoint_names_the_one_before(cli, unpack):
    unpack("0.2.0")
    write_data_set(Path("data"), dict(train=2, val=1), (64, 96))
    Path("epoch_21.pth").write_bytes(Path("epoch_20.pth").read_bytes()[:999])
    Path("last_checkpoint").write_text("epoch_21.pth")
    options = "--cfg-options", "tta_model=None", "optim_wrapper.optimizer.fused=None"
    message = cli("train", "tiny.py", "--work-dir=.", "--resume", *options, fails=True)
    assert "write epoch_20.pth in" in message
