import multiprocessing
import shutil
from pathlib import Path

import pytest
import torch
from mmengine.runner import Runner

from crack_mm.engine.config import load_config
from crack_mm.engine.runner import CrackRunner
from crack_mm.inference.files import read_model
from crack_mm.io.weights import read_checkpoint
from crack_mm.io.work_dir import last_checkpoint
from crack_mm.models import BCEDiceLoss
from tests.layouts import save_pairs
from tests.runs import CONFIGS, TINY, forget_runners, read, resolved

WORK = Path("w")
PRETRAINED = [
    "model.backbone.pretrained=True",
    "model.backbone.model_name=efficientnet_b0.ra4_e3600_r224_in1k",
]


@pytest.fixture
def train(cli, own_data):
    def run(*flags, **expectation):
        return cli(
            "train", TINY, "--data-root", own_data, "--work-dir", WORK, *flags, **expectation
        )

    return run


def test_the_main_config_is_the_papers_recipe():
    cfg = load_config(CONFIGS / "effb5_cfd.py")
    assert cfg.optim_wrapper.optimizer == dict(type="SGD", lr=0.01, momentum=0.9, weight_decay=1e-5)
    assert (cfg.param_scheduler[0].gamma, cfg.train_cfg.max_epochs) == (0.96, 120)
    assert (cfg.train_dataloader.batch_size, cfg.train_pipeline[2].size) == (8, 288)
    assert "val_dataloader" not in cfg


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("model.backbone.type=Nope", "Nope is not in the"),
        ("dataset_settings.cracks=1", "'cracks'"),
        ("model.backbone.model_name=resnet1", "timm's models"),
        ("val_dataloader.dataset.split=test", "chosen on the test split"),
        (" ".join(PRETRAINED), "pretrained=False"),
    ],
)
def test_a_bad_setting_gets_a_short_message(train, option, message):
    assert message in train("--cfg-options", *option.split(), fails=True)


def test_the_seed_fixes_the_result(train):
    def weights(seed):
        train("--seed", seed, "--cfg-options", "train_cfg.max_epochs=1")
        return read_checkpoint(last_checkpoint(WORK))["state_dict"]["decode_head.conv_seg.weight"]

    first = weights(3)
    assert torch.equal(first, weights(3))
    assert not torch.equal(first, weights(4))
    assert {p.parent.name for p in WORK.rglob("epoch_1.pth")} == {
        "w",
        "earlier_run_1",
        "earlier_run_2",
    }


def test_a_run_that_dies_while_saving_resumes_offline_from_a_whole_checkpoint(train, monkeypatch):
    save = Runner.save_checkpoint

    def die_in_second_save(runner, folder, name, **options):
        if runner.epoch == 0:
            return save(runner, folder, name, **options)
        Path(folder, name).write_bytes(b"half a file")
        raise KeyboardInterrupt

    keep_one = ["--cfg-options", "default_hooks.checkpoint.max_keep_ckpts=1"]
    with monkeypatch.context() as patch:
        patch.setattr(Runner, "save_checkpoint", die_in_second_save)
        train(*keep_one, fails=True)
    assert [path.name for path in WORK.glob("*.pth")] == ["epoch_1.pth"]
    shutil.move(WORK, "moved")
    assert "resumed epoch: 1, iter: 2" in train(
        "--resume", "--work-dir", "moved", *keep_one, *PRETRAINED
    )
    assert [path.name for path in Path("moved").rglob("*.pth")] == ["epoch_2.pth"]


@pytest.mark.parametrize(("fault", "step"), [("loss", 3), ("weights", 4)])
def test_divergence_stops_the_run_and_keeps_the_last_good_checkpoint(
    train, monkeypatch, fault, step
):
    forward, calls = BCEDiceLoss.forward, []

    def diverge(*arguments, **options):
        loss = forward(*arguments, **options)
        calls.append(loss)
        if not loss.requires_grad:  # The check of its direction.
            calls.pop()
        if len(calls) < 5 * step:
            return loss
        loss.register_hook(lambda gradient: gradient * torch.nan)
        return loss * torch.nan if fault == "loss" else loss

    monkeypatch.setattr(BCEDiceLoss, "forward", diverge)
    assert f"step {step}: the {fault}" in train(fails=True)
    assert last_checkpoint(WORK).name == "epoch_1.pth"
    assert all(
        w.isfinite().all() for w in read_checkpoint(WORK / "epoch_1.pth")["state_dict"].values()
    )


def test_the_threshold_is_chosen_on_held_out_data_and_travels_with_the_model(
    cli, own_data, trained
):
    flags = [
        "--data-root",
        own_data,
        "--json",
        "r.json",
        "--cfg-options",
        "test_evaluator.tolerance=0",
    ]
    cli("test", TINY, trained, *flags, "test_dataloader.dataset.split=val")
    result = read("r.json")
    stored = read_model(trained)[1].threshold
    assert stored == pytest.approx(result["best_threshold"])
    assert result["F1"] == pytest.approx(result["cODS"])


def test_fine_tuning_on_crops_of_one_photo_holds_nothing_out(cli, tmp_path, trained):
    save_pairs(tmp_path / "d/images", tmp_path / "d/masks", ["001_01", "001_02"])
    options = ["--cfg-options", f"load_from={trained}", "train_cfg.max_epochs=1", *PRETRAINED]
    output = cli("train", TINY, "--data-root", "d", "--work-dir", WORK, "--resume", *options)
    assert "Nothing is held out" in output
    checkpoint = read_checkpoint(last_checkpoint(WORK))
    assert checkpoint["meta"]["iter"] == 2
    assert checkpoint["meta"]["crack_mm"]["threshold"] == 0.5


def test_a_truncated_photo_stops_training_before_its_first_step(cli, own_data, tmp_path):
    shutil.copytree(own_data, tmp_path / "d")
    photo = tmp_path / "d/val/images/001.jpg"
    photo.write_bytes(photo.read_bytes()[:-300])
    assert "001.jpg cannot be read" in cli("train", TINY, "--data-root", "d", fails=True)
    assert not list(tmp_path.rglob("*.pth"))


def test_the_demo_ends_with_pictures_and_a_report(cli):
    output = cli("demo", "--work-dir", "demo", "--epochs", 1)
    assert "8 of 8 images have cracks. The report is demo/results/report.html\n" in output
    assert len(list(Path("demo/pictures").glob("*.png"))) == 8


def test_frozen_norms_keep_their_statistics_while_the_weights_learn(train):
    hook = ["default_hooks.norms.type=FreezeNormsHook", "default_hooks.norms.share=0.5"]
    train("--cfg-options", *hook)
    first, last = (read_checkpoint(WORK / f"epoch_{n}.pth")["state_dict"] for n in (1, 2))
    norm = "decode_head.levels.0.merge.bn"
    assert first[f"{norm}.running_mean"].any()
    assert torch.equal(first[f"{norm}.running_mean"], last[f"{norm}.running_mean"])
    assert not torch.equal(first[f"{norm}.weight"], last[f"{norm}.weight"])


def test_a_config_that_changes_during_a_run_is_saved_as_it_is_then(own_data, tmp_path):
    forget_runners()
    options = dict(work_dir=str(tmp_path))
    cfg = resolved(TINY, options, stage="train", data=dict(data_root=str(own_data)))
    running = CrackRunner.from_resolved(cfg).cfg
    assert running.pretty_text == cfg.pretty_text
    running.train_cfg.max_epochs = 77
    assert "max_epochs=77" in running.pretty_text


def test_a_finished_run_leaves_no_workers_behind(train):
    before = set(multiprocessing.active_children())
    loader = "train_dataloader"
    train("--cfg-options", f"{loader}.num_workers=2", f"{loader}.persistent_workers=True")
    assert set(multiprocessing.active_children()) <= before
