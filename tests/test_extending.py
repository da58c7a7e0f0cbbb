"""The examples of docs/extending.md, outside the checkout, with short schedules."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from crack_mm import Predictor
from crack_mm.engine.config import load_config
from crack_mm.io.weights import read_checkpoint
from crack_mm.io.work_dir import last_checkpoint
from tests.layouts import pair, save, write_cfd
from tests.runs import REPO, TINY, child, read

PAGE = (REPO / "docs/extending.md").read_text()
SECTIONS = dict(re.findall(r"^## (.*)\n((?:(?!## ).*\n)*)", PAGE, re.MULTILINE))
SHORT = ["crop_size=32", "train_dataloader.num_workers=0", "train_cfg.max_epochs=1"]
SHORT += ["model.backbone.pretrained=False", "batch_size=16"]


@pytest.fixture
def follow(cli, own_data, monkeypatch):
    """Does what a section shows. Each command starts without the parts that the last imported."""
    from mmseg.registry import DATASETS, MODELS

    monkeypatch.setattr(sys, "path", [path for path in sys.path if path])
    monkeypatch.setattr("crack_mm.datasets.crack.SYMMETRIES", 1)
    write_cfd(Path("CFD"))
    shutil.copytree(own_data, "my_data")
    save(Path("photos/1.jpg"), pair()[0])

    def forget_parts():
        for registry in (DATASETS, MODELS):
            for name, kind in list(registry.module_dict.items()):
                if kind.__module__.startswith("my_"):
                    del registry.module_dict[name], sys.modules[kind.__module__]

    def run(section):
        for name, text in re.findall(r"```python\n# (\S+\.py)\n(.*?)```", SECTIONS[section], re.S):
            Path(name).write_text(text)
        output = ""
        for line in "".join(re.findall(r"```sh\n(.*?)```", SECTIONS[section], re.S)).splitlines():
            _, command, config, *flags = shlex.split(line)
            if command == "train":
                epochs = load_config(Path(config)).train_cfg.max_epochs
                output += cli(command, config, *flags, "--cfg-options", *SHORT)
                saved = last_checkpoint(Path("work_dirs", Path(config).stem))
                shutil.copy(saved, saved.with_name(f"epoch_{epochs}.pth"))
            else:
                output += cli(command, config, *flags)
            forget_parts()
        return output

    yield run
    forget_parts()


def test_a_checkpoint_predicts_without_its_loss(follow):
    assert "decode.loss_tversky" in follow("A loss")
    saved = read_checkpoint(Path("work_dirs/tversky/epoch_12.pth"))["state_dict"]
    assert "decode_head.loss_decode.weights" in saved
    assert "my_loss" not in sys.modules
    assert Path("results/masks/1.png").is_file()


def test_an_own_decoder_needs_its_module_once(follow, cli):
    follow("A decoder")
    assert Path("results/masks/1.png").is_file()
    command = "predict", "photos", "--out=other", "--model=work_dirs/my_head/epoch_11.pth"
    assert "--import MODULE" in cli(*command, fails=True)
    assert "Cannot import my_coder" in cli(*command, "--import=my_coder", fails=True)
    cli(*command, "--import=my_decoder", "--backend=torch")
    maps = [
        Predictor(model, "cpu", fast=False)("photos/1.jpg")
        for model in ("my_head.onnx", "work_dirs/my_head/epoch_11.pth")
    ]
    np.testing.assert_allclose(*maps, atol=2e-3)


def test_a_stock_head_decodes_with_side_heads_on_the_encoder(cli, own_data):
    head = "dict(_delete_=True, type='FCNHead', in_index=2, channels=8, out_channels=1, {})"
    head = head.format("threshold=0.5, loss_decode=dict(type='BCEDiceLoss')")
    config = child(Path(), str(TINY), f"model = dict(decode_head={head})")
    assert "aux_3.loss" in cli("train", config, "--data-root", own_data)
    probability = Predictor("work_dirs/child/epoch_2.pth", backend="torch")(pair(0, (45, 70))[0])
    assert probability.shape == (45, 70)
    assert probability.std() > 0
    flags = "--data-root", own_data, "--cfg-options", "model.decode_head.in_index=9"
    assert "only 6 maps" in cli("train", config, *flags, fails=True)


def test_an_own_data_set_trains_and_tests(follow):
    for split in ("train", "test"):
        pairs = {f"{split}{number}.png": pair(number + len(split) * 9) for number in range(3)}
        for name, (photo, _) in pairs.items():
            save(Path("archive", name), photo)
        np.savez(f"archive/{split}.npz", **{name: mask for name, (_, mask) in pairs.items()})
    assert "Archive, test: 3 images" in follow("A data set")


def test_two_data_sets_both_train_and_are_named_in_a_notebook(follow, cli):
    follow("Several data sets")
    for name in ("lite_cfd", "both"):
        card = Predictor(f"work_dirs/{name}/epoch_12.pth", backend="torch").card
        assert (card.trained_on, len(card.photos)) == ("CFD + my_data", 71 + 2)
    names = {}
    exec(re.search(r"```python\n(.*?)```", SECTIONS["From a notebook"], re.S)[1], names)
    assert names["scores"] == read("scores.json")
    assert names["picture"].shape == (40, 56, 3)
    assert "CFD + my_data" in cli("table", "scores.json")
    assert "in the place of all" in cli("train", "both.py", "--data-root=CFD", fails=True)


def test_several_roots_are_all_validated_and_never_tested_together(cli, own_data):
    shutil.copytree(own_data, "second")
    roots = "--data-root", own_data, "--data-root=second"
    log = cli("train", TINY, *roots)
    assert "images: 4" in log
    assert "one data set" in cli("test", TINY, "work_dirs/tiny/epoch_2.pth", *roots, fails=True)
    assert "twice" in cli("train", TINY, *roots, "--data-root=second", fails=True)


def test_a_run_starts_briefly_and_ends_with_a_command_that_works(cli, own_data):
    shown = cli("train", TINY, "--data-root", own_data)
    assert len(shown[: shown.index("Epoch(train)")].splitlines()) < 10
    logged = Path(re.search(r"is in the log: (.*)", shown)[1]).read_text()
    assert "System environment" in logged
    assert "RandomZoomCrop" in logged
    assert "ODS" in cli(*shlex.split(re.search(r"crack-mm (test .*)", shown)[1]))
