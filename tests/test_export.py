import json
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from onnx.reference import ReferenceEvaluator
from safetensors.torch import save_file

from crack_mm import Predictor
from crack_mm.errors import InputError
from crack_mm.inference import export
from crack_mm.io.maps import read_map
from crack_mm.io.shipped import STARTER
from crack_mm.io.weights import read_checkpoint
from tests.layouts import pair, save, write_cfd
from tests.runs import CONFIGS, TINY_SMALL, read

PHOTO = pair(3, (45, 83))[0]


def plain(model):
    return Predictor(model, "cpu", fast=False)


def test_both_formats_carry_the_answer_and_the_threshold(cli, trained):
    cli("export", trained, "m.safetensors", "m.onnx")
    source = plain(trained)
    assert source.threshold != 0.5
    assert Path("m.safetensors").stat().st_size < trained.stat().st_size / 2
    for name in ("m.safetensors", "m.onnx"):
        assert plain(name).card == source.card
        np.testing.assert_allclose(plain(name)(PHOTO), source(PHOTO), atol=1e-3)


def test_the_onnx_file_runs_elsewhere_at_any_size_and_batch(cli):
    cli("export", "starter", "m.onnx")
    onnx.checker.check_model("m.onnx")
    pixels = np.stack([PHOTO[:20, :32], PHOTO[20:40, :32]])
    (found,) = ReferenceEvaluator("m.onnx").run(None, dict(pixels=pixels.astype(np.float32)))
    np.testing.assert_allclose(found, list(plain("starter").map(pixels)), atol=1e-3)


def test_an_export_that_differs_is_not_written(cli, monkeypatch):
    def skewed(weights, notes):
        weights["decode_head.conv_seg.bias"] += 1
        return stock(weights, notes)

    stock = export.save
    monkeypatch.setattr(export, "save", skewed)
    assert "differs" in cli("export", "starter", "m.safetensors", fails=True)
    assert "names no format" in cli("export", "starter", "m.pt", fails=True)
    assert not list(Path().iterdir())


def test_aift_has_a_model_file_but_no_onnx(cli, trained_aift):
    cli("export", trained_aift, "m.safetensors")
    np.testing.assert_allclose(plain("m.safetensors")(PHOTO), plain(trained_aift)(PHOTO), atol=1e-5)
    assert "no ONNX form" in cli("export", trained_aift, "m.onnx", fails=True)


@pytest.mark.parametrize(
    ("old", "new", "refused"),
    [
        ("\nlog_level", "\nopen('ran', 'w')\nlog_level", False),
        ("fast=True", "fast=open('ran', 'w')", True),
        ("backbone=dict(", "backbone=dict(type='io.open', file='ran', mode='w'), x=dict(", True),
        ("type='TimmEncoder'", "type='TimmEncoder', _scope_='this'", True),
        ("efficientnet_b0.ra_in1k", "hf-hub:someone/efficientnet_b0", True),
    ],
)
def test_a_checkpoints_config_is_never_run(tmp_path, monkeypatch, trained, old, new, refused):
    monkeypatch.chdir(tmp_path)
    content = read_checkpoint(trained)  # Without its card, it is read by its config's text.
    text = content["meta"]["cfg"]
    assert old in text
    torch.save(
        dict(state_dict=content["state_dict"], meta=dict(cfg=text.replace(old, new))), "m.pth"
    )
    if refused:
        with pytest.raises(InputError, match="cannot be built"):
            plain("m.pth")
    else:
        assert plain("m.pth")(PHOTO).shape == PHOTO.shape[:2]
    assert not Path("ran").exists()


def test_a_cards_model_names_registered_parts_only(tmp_path, trained):
    content = read_checkpoint(trained)
    card = content["meta"]["crack_mm"]
    card["model"]["backbone"] = dict(type="io.open", file=str(tmp_path / "ran"), mode="w")
    torch.save(dict(state_dict=content["state_dict"], meta=dict(crack_mm=card)), tmp_path / "m.pth")
    with pytest.raises(InputError, match="no registered part"):
        plain(tmp_path / "m.pth")
    assert not (tmp_path / "ran").exists()


def test_a_file_of_a_later_format_asks_for_an_upgrade(tmp_path):
    notes = json.dumps(dict(format=3, model={}))
    save_file(dict(a=torch.zeros(1)), tmp_path / "m.safetensors", dict(crack_mm=notes))
    with pytest.raises(InputError, match="Upgrade"):
        Predictor(tmp_path / "m.safetensors")


def test_fine_tuning_from_the_starter_goes_through_resuming_and_testing(cli, own_data):
    flags = ["--data-root", own_data, "--work-dir", "w", "--cfg-options"]
    cli("train", TINY_SMALL, *flags, "train_cfg.max_epochs=1")
    cli("train", TINY_SMALL, "--resume", *flags, "train_cfg.max_epochs=2")
    cli("test", TINY_SMALL, "w/epoch_2.pth", "--json", "tuned.json", *flags[:-1])
    cli("test", CONFIGS / "custom_starter.py", "starter", "--json", "starter.json", *flags[:-1])
    assert read("tuned.json")["parameters"] == read("starter.json")["parameters"] < 1e6
    assert read("starter.json")["ODS"] > 0.8
    assert (read("starter.json")["model"], read("starter.json")["trained_on"]) == (
        "starter",
        "generated",
    )


def test_a_changed_small_model_is_never_swapped_for_the_starters(cli):
    write_cfd(Path("CFD"))
    options = ["--cfg-options", "model.backbone.in_channels=3"]
    assert "load_from=None" in cli("train", "lite_cfd", "--data-root=CFD", *options, fails=True)


def test_a_model_files_own_threshold_serves_predict_and_test_alike(cli, own_data):
    flags = ["--data-root", own_data, "--work-dir", "w", "--cfg-options"]
    cli("train", TINY_SMALL, *flags, "train_cfg.max_epochs=1", "model.decode_head.threshold=0.9")
    cli("export", "w/epoch_1.pth", "m.safetensors")
    card = Predictor("m.safetensors").card
    assert card.threshold == 0.9
    assert "threshold" not in str(card.model) + str(
        read_checkpoint(Path("w/epoch_1.pth"))["state_dict"].keys()
    )
    cli(
        "predict",
        "--model=starter",
        own_data / "test/images",
        "--model",
        "m.safetensors",
        "--out",
        "predicted",
    )
    cli("test", TINY_SMALL, "m.safetensors", "--out", "tested", *flags[:-1])
    cli(
        "test",
        TINY_SMALL,
        "m.safetensors",
        "--out",
        "low",
        *flags,
        "model.decode_head.threshold=0.1",
    )
    masks = {run: read_map(Path(run, "masks/000.png")) for run in ("predicted", "tested", "low")}
    np.testing.assert_array_equal(masks["tested"], masks["predicted"])
    assert masks["low"].sum() > masks["tested"].sum() > 0


@pytest.mark.parametrize("name", ["m.safetensors", "m.onnx", "m.pth", "format_1.safetensors"])
def test_a_file_with_a_stretch_of_zeros_is_refused(cli, trained, name):
    if name.startswith("format_1"):
        content = bytearray(STARTER.read_bytes())
        lost = slice(len(content) // 2, len(content))
    else:
        if name != "m.pth":
            cli("export", "starter", name)
        content = bytearray((trained if name == "m.pth" else Path(name)).read_bytes())
        lost = slice(len(content) // 2, len(content) // 2 + 1000)
    content[lost] = bytes(lost.stop - lost.start)
    Path(name).write_bytes(content)
    assert name in cli(
        "predict",
        "--model=starter",
        save(Path("a.png"), PHOTO),
        "--out=o",
        "--model",
        name,
        fails=True,
    )
