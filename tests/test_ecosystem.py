"""The habits of an MMSegmentation user."""

import subprocess
import sys
from pathlib import Path

import mmseg
import numpy as np
import pytest
import torch
from mmseg.apis import MMSegInferencer, inference_model, init_model

from crack_mm import Predictor, compat
from crack_mm.compat import is_installed
from crack_mm.engine.config import load_config
from crack_mm.errors import InputError
from crack_mm.io.weights import read_checkpoint
from tests.layouts import pair, save
from tests.runs import CONFIGS, ORIGINAL_STACK, TINY, TINY_SMALL, child, read, resolved
from tests.test_distributed import finish, start

pytestmark = pytest.mark.usefixtures("float32_cpu")


def test_a_package_base_and_a_name_equal_the_file(tmp_path):
    expected = load_config(CONFIGS / "effb5_cfd.py").model
    assert load_config(child(tmp_path, "crack_mm::crack/effb5_cfd.py")).model == expected
    assert load_config(Path("effb5_cfd")).model == expected


@pytest.mark.parametrize(
    "name", ["effb5_cfd", "custom", "lite_cfd", "label_free_starter", "segformer_cfd"]
)
def test_a_childs_root_crop_and_batch_take_effect(name, tmp_path):
    text = "data_root = 'mine'\ncrop_size = (96, 96)\nbatch_size = 2"
    cfg = resolved(child(tmp_path, f"crack_mm::crack/{name}.py", text))
    assert {cfg[key].dataset.data_root for key in cfg if key.endswith("_dataloader")} == {"mine"}
    assert (cfg.train_dataloader.dataset.pipeline[2].size, cfg.train_dataloader.batch_size) == (
        96,
        2,
    )


@pytest.mark.parametrize(
    ("base", "text", "message"),
    [
        ("crack_mm::crack/effb5_cfd.py", "crop_size = (96, 128)", "squares"),
        ("crack_mm::aift/aift_cfd.py", "train_pipeline = []", "no loader uses it"),
        ("crack_mm::aift/aift_cfd.py", "crop_size = 64", "patch_size"),
        (
            "mmseg::segformer/segformer_mit-b0_8xb2-160k_ade20k-512x512.py",
            "crop_size = 64",
            "pipeline",
        ),
        (
            "crack_mm::crack/effb5_ct260.py",
            "data_root = 'x'\ntrain_dataloader = dict(dataset=dict(data_root='y'))",
            "their own",
        ),
    ],
)
def test_an_override_that_would_change_nothing_stops(tmp_path, base, text, message):
    with pytest.raises(InputError, match=message):
        resolved(child(tmp_path, base, text))


def test_a_childs_root_reaches_the_data_sets_of_a_stock_base(tmp_path):
    base = "mmseg::segformer/segformer_mit-b0_8xb2-160k_ade20k-512x512.py"
    cfg = resolved(child(tmp_path, base, "data_root = 'x'"))
    assert {cfg[key].dataset.data_root for key in cfg if key.endswith("_dataloader")} == {"x"}


def test_a_stock_base_trains_with_our_data_loss_metric_and_tta(cli, own_data, tmp_path):
    ours = ["datasets/custom", "schedules/adamw_one_cycle", "default_runtime"]
    bases = ["mmseg::_base_/models/fcn_unet_s5-d16.py", *(f"crack_mm::_base_/{b}.py" for b in ours)]
    text = """
crop_size = 32
train_cfg = dict(max_epochs=1)
model = dict(
    data_preprocessor=dict(size_divisor=32, test_cfg=dict(size_divisor=16)),
    backbone=dict(base_channels=4),
    decode_head=dict(in_channels=4, loss_decode=dict(_delete_=True, type="BCEDiceLoss")),
    auxiliary_head=None,
    test_cfg=dict(_delete_=True, mode="whole"),
)"""
    flags = ["--data-root", own_data, "--work-dir", "w"]
    cli("train", config := child(tmp_path, bases, text), *flags)
    cli("test", config, "w/epoch_1.pth", "--tta", "--json", "r.json", *flags)
    assert read("r.json")["images"] == 5
    assert Predictor("w/epoch_1.pth")(pair()[0]).shape == (40, 56)


def test_mmsegs_own_scripts_train_and_test_a_child(own_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = child(tmp_path, str(TINY), f"data_root = {str(own_data)!r}\nbatch_size = 4")
    tools = Path(mmseg.__file__).parent / ".mim" / "tools"
    finish(start(sys.executable, tools / "train.py", config))
    checkpoint = Path("work_dirs/child/epoch_2.pth")
    assert read_checkpoint(checkpoint)["meta"]["iter"] == 8
    finish(
        start(
            sys.executable,
            tools / "test.py",
            config,
            checkpoint,
            "--tta",
            "--work-dir=t",
            "--out=o",
        )
    )
    assert len(list(Path("o/masks").iterdir())) == 5
    assert 0 < read(next(Path("t").glob("*/*.json")))["ODS"] <= 1


@pytest.mark.parametrize("kind", ["trained", "trained_aift"])
def test_the_stock_apis_take_paths_and_arrays_in_any_order(kind, request, tmp_path):
    small_aift = child(
        tmp_path, str(CONFIGS.parent / "aift/aift_cfd.py"), "model = dict(patch_size=32, width=4)"
    )
    config, checkpoint = (
        str(TINY if kind == "trained" else small_aift),
        request.getfixturevalue(kind),
    )
    photo = pair(0, (45, 70))[0]
    path, bgr = str(save(tmp_path / "a.png", photo[..., 0] * np.uint16(257))), photo[..., [0, 0, 0]]
    expected = Predictor(checkpoint, "cpu", fast=False)(path)
    model = init_model(config, str(checkpoint), "cpu")
    inferencer = MMSegInferencer(config, str(checkpoint), device="cpu")
    for image in (path, bgr, path):
        for result in (inference_model(model, image), inferencer(image, return_datasamples=True)):
            np.testing.assert_allclose(result.seg_logits.data[0], expected, atol=1e-3)
            marked = result.seg_logits.data > Predictor(checkpoint, fast=False).threshold
            assert torch.equal(result.pred_sem_seg.data.bool(), marked)
    inferencer(str(save(tmp_path / "b.png", photo)), out_dir=str(tmp_path / "out"))
    assert len(list((tmp_path / "out").rglob("*.png"))) == 2


def test_averaged_weights_and_tensorboard_work_without_warnings(cli, own_data, tmp_path):
    text = """
visualizer = dict(vis_backends=[dict(type="TensorboardVisBackend")])
custom_hooks = [*_base_.custom_hooks, dict(type="EMAHook", momentum=0.3)]"""
    config, flags = (
        child(tmp_path, str(TINY_SMALL), text),
        ["--data-root", own_data, "--work-dir", "w"],
    )
    log = cli("train", config, *flags)
    assert "WARNING" not in log
    assert list(Path("w").rglob("events.out.tfevents*"))
    saved = read_checkpoint(Path("w/epoch_2.pth"))
    key = "decode_head.conv_seg.weight"
    assert not torch.equal(saved["state_dict"][key], saved["ema_state_dict"][f"module.{key}"])
    assert f"held-out data: {Predictor('w/epoch_2.pth').threshold:.2g}" in log
    assert "ODS" in cli("test", config, "w/epoch_2.pth", *flags)


@pytest.mark.skipif(ORIGINAL_STACK, reason="compiling needs a later torch")
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_compiled_training_is_one_graph_for_each_part_and_keeps_the_keys(
    cli, own_data, tmp_path, device
):
    if torch.cuda.is_available() != (device == "cuda"):
        pytest.skip(f"trains on {device} only")
    options = "mode='reduce-overhead'" if device == "cuda" else "backend='eager'"
    text = f"custom_hooks = [dict(type='CompileHook', fullgraph=True, {options})]"
    flags = [
        "--data-root",
        own_data,
        "--cfg-options",
        "train_cfg.max_epochs=1",
    ]
    cli("train", child(tmp_path, str(TINY_SMALL), text), "--work-dir=compiled", *flags)
    cli("train", TINY_SMALL, "--work-dir=plain", *flags)
    weights = [
        read_checkpoint(Path(run, "epoch_1.pth"))["state_dict"] for run in ("compiled", "plain")
    ]
    torch.testing.assert_close(*weights, atol=0.05 if device == "cuda" else 1e-3, rtol=0.05)


def test_a_mixed_install_is_named(cli, own_data, monkeypatch):
    monkeypatch.setattr(compat, "is_installed", lambda name: "mmcv" in name)
    assert "pip uninstall mmcv onedl-mmcv" in cli(
        "train", TINY, "--data-root", own_data, fails=True
    )


def test_a_server_without_libgl_is_told_the_fix(cli, monkeypatch):
    def fail(name):
        raise ImportError("libGL.so.1: cannot open shared object file: No such file or directory")

    monkeypatch.setattr("crack_mm.cli.import_module", fail)
    assert "opencv-python-headless" in cli(
        "predict", "--model=starter", "photos", "--out", "results", fails=True
    )


@pytest.mark.skipif(not is_installed("triton"), reason="this torch comes without Triton")
def test_a_command_ends_quietly_once_torch_has_imported_triton(tmp_path):
    code = "import triton, crack_mm.cli; crack_mm.cli.run_process()"
    command = [sys.executable, "-c", code, "marker", tmp_path / "m.pdf", "--marker-mm=50"]
    assert not subprocess.run(command, capture_output=True, check=True).stderr
