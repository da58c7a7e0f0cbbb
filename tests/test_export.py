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
from crack_mm.io.weights import read_checkpoint
from tests.layouts import pair, write_cfd
from tests.runs import CONFIGS, TINY, read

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
    np.testing.assert_allclose(found, list(plain(None).map(pixels)), atol=1e-3)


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
    assert "Only U-Nets" in cli("export", trained_aift, "m.onnx", fails=True)


@pytest.mark.parametrize(
    ("old", "new", "refused"),
    [
        ("\nmodel = ", "\nopen('ran', 'w')\nmodel = ", False),
        ("fast=True", "fast=open('ran', 'w')", True),
        ("backbone=dict(", "backbone=dict(type='io.open', file='ran', mode='w'), x=dict(", True),
        ("type='TimmEncoder'", "type='TimmEncoder', _scope_='this'", True),
        ("efficientnet_b0.ra_in1k", "hf-hub:someone/efficientnet_b0", True),
    ],
)
def test_a_checkpoints_config_is_never_run(tmp_path, monkeypatch, trained, old, new, refused):
    monkeypatch.chdir(tmp_path)
    content = read_checkpoint(trained)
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


def test_a_checkpoint_of_the_first_release_opens(tmp_path, trained):
    """It names the encoder by its older name, and does not say how wide its labels were."""
    content = read_checkpoint(trained)
    text = content["meta"]["cfg"].replace("TimmEncoder", "EfficientNetEncoder")
    meta = dict(cfg=text, dataset_meta=dict(name="CrackTree260"))
    torch.save(dict(state_dict=content["state_dict"], meta=meta), tmp_path / "old.pth")
    assert plain(tmp_path / "old.pth").card.centrelines
    assert (plain(tmp_path / "old.pth")(PHOTO) == plain(trained)(PHOTO)).all()


def test_a_file_of_a_later_format_asks_for_an_upgrade(tmp_path):
    notes = json.dumps(dict(format=2, model={}))
    save_file(dict(a=torch.zeros(1)), tmp_path / "m.safetensors", dict(crack_mm=notes))
    with pytest.raises(InputError, match="Upgrade"):
        Predictor(tmp_path / "m.safetensors")


def test_fine_tuning_from_the_starter_takes_its_network_through_resuming_and_testing(cli, own_data):
    flags = ["--data-root", own_data, "--work-dir", "w", "--cfg-options"]
    cli("train", TINY, *flags, "load_from=starter", "train_cfg.max_epochs=1")
    cli("train", TINY, "--resume", *flags, "train_cfg.max_epochs=2")
    cli("test", TINY, "w/epoch_2.pth", "--json", "tuned.json", *flags[:-1])
    cli("test", CONFIGS / "custom.py", "starter", "--json", "starter.json", *flags[:-1])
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
