"""GPUs, nodes and other systems, as far as a CPU and fake tensors can show them."""

import sys
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest
import torch
from torch._subclasses import FakeTensorMode

from crack_mm import Predictor, devices, precision
from crack_mm.engine import resolve
from crack_mm.engine.config import find_shipped
from crack_mm.engine.hooks.compiling import CompileHook
from crack_mm.errors import InputError
from crack_mm.io.files import below_common_folder
from crack_mm.models.decode_heads.residual import DecoderLevel
from crack_mm.models.losses import bce_dice
from tests.layouts import pair
from tests.runs import (
    CONFIGS,
    ORIGINAL_STACK,
    REPO,
    TINY_SMALL,
    build_model,
    child,
    needs_gpu,
    read,
    resolved,
)
from tests.test_distributed import finish, port, start  # noqa: F401
from tests.test_models import batch, losses_of

later_torch = pytest.mark.skipif(ORIGINAL_STACK, reason="needs a later torch")


def test_nodes_need_no_shared_folder_to_test(own_data, trained, tmp_path, port):  # noqa: F811
    def node(rank):
        (tmp_path / rank).mkdir()
        command = [sys.executable, REPO / "tools/test.py", trained.with_name("tiny.py"), trained]
        command += ["--launcher=pytorch", "--work-dir=w", "--json=r.json", "--backend=torch"]
        job = dict(WORLD_SIZE="2", MASTER_ADDR="127.0.0.1", MASTER_PORT=port)
        return start("env", "-C", tmp_path / rank, *command, RANK=rank, LOCAL_RANK="0", **job)

    finish(*map(node, "01"))
    assert read(tmp_path / "0/r.json")["images"] == 5


@later_torch
def test_each_image_begins_a_step_of_the_cuda_graphs(monkeypatch):
    calls = []
    monkeypatch.setattr(torch.compiler, "cudagraph_mark_step_begin", lambda: calls.append("step"))

    def compile_part(part, **options):
        part.register_forward_pre_hook(lambda *_: calls.append("part"))

    monkeypatch.setattr(torch.nn.Module, "compile", compile_part)
    list(Predictor("starter", device="cpu", compiled=True).map([pair()[0]] * 2))
    assert calls == ["step", "part", "part"] * 2


@later_torch
def test_exchanges_between_ranks_stay_outside_compiled_graphs(monkeypatch):
    def exchange(*arguments):
        inside.append(torch.compiler.is_compiling())
        return arguments[-1]

    inside = []
    model = build_model(TINY_SMALL)
    model.decode_head.levels[0].merge.bn = torch.nn.SyncBatchNorm(16)
    monkeypatch.setattr(torch.nn.SyncBatchNorm, "forward", exchange)
    monkeypatch.setattr(bce_dice, "all_reduce", exchange)
    CompileHook(backend="eager").before_train(SimpleNamespace(model=model))
    model.backbone.forward = type(model.backbone).forward.__get__(model.backbone)  # Saves time.
    losses_of(model, batch(32, 32, labelled=True))
    assert inside == [False] * 4


@pytest.mark.parametrize(("capability", "fused"), [((7, 5), None), ((8, 0), True)])
def test_sgd_is_not_fused_under_loss_scaling(monkeypatch, capability, fused):
    monkeypatch.setattr(resolve, "choose_device", lambda _: "cuda:0")
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
    wrapper = resolved("effb5_cfd_compiled", stage="train").optim_wrapper
    assert wrapper.type == ("OptimWrapper" if fused else "AmpOptimWrapper")
    assert wrapper.optimizer.get("fused") is fused


def test_a_gpu_that_cannot_run_a_kernel_is_named(monkeypatch, capsys):
    def fail(*arguments, **options):
        raise RuntimeError("CUDA error: no kernel image is available for execution\nMore advice")

    monkeypatch.setattr(devices, "_has_gpu_driver", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)
    assert devices.choose_device() == "cpu"
    assert "no kernel image" in capsys.readouterr().err
    with pytest.raises(InputError, match="no kernel image"):
        devices.choose_device("cuda")


def test_on_apple_silicon_the_framework_follows_our_choice_and_workers_spawn(
    own_data, tmp_path, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        assert resolved("effb5_cfd", stage="train").env_cfg.mp_cfg.mp_start_method == "spawn"
    text = """
env_cfg = dict(mp_cfg=dict(mp_start_method="spawn"))
train_dataloader = dict(num_workers=1)
train_cfg = dict(max_epochs=1)
"""
    code = """
import sys, mmengine.device.utils, crack_mm.cli
mmengine.device.utils.DEVICE = "mps"
sys.exit(crack_mm.cli.main(sys.argv[1:]))
"""
    flags = [
        child(tmp_path, str(TINY_SMALL), text),
        "--data-root",
        own_data,
        "--work-dir",
        tmp_path,
    ]
    finish(start(sys.executable, "-c", code, "train", *flags))
    assert "parameters, on CPU" in next(tmp_path.rglob("*.log")).read_text()


def upsampled_type(upsampling):
    level = DecoderLevel(8, 8, 8, torch.nn.Identity(), upsampling, fast=True)
    level.merge = torch.nn.Identity()
    level.merge.conv = None
    coarse, skip = (torch.ones(1, 8, n, n, dtype=torch.float16, device="cuda") for n in (4, 8))
    with precision.precision("cuda", fast=True, training=False):
        assert torch.is_autocast_enabled()
        return level(coarse, skip).dtype


@later_torch
@pytest.mark.parametrize("upsampling", ["nearest", "bilinear"])
def test_upsampling_stays_in_half_precision_under_cuda_autocast(monkeypatch, upsampling):
    monkeypatch.setattr(torch.cuda.amp.common, "amp_definitely_not_available", lambda: False)
    with FakeTensorMode():
        assert upsampled_type(upsampling) == torch.float16


def test_the_plain_path_switches_tf32_off_and_back(cli, own_data, monkeypatch):
    seen, forward = set(), DecoderLevel.forward

    def watch(level, *maps):
        seen.add((level.fast, torch.backends.cudnn.allow_tf32))
        return forward(level, *maps)

    monkeypatch.setattr(DecoderLevel, "forward", watch)
    cli("train", TINY_SMALL, "--data-root", own_data, "--cfg-options", "model.fast=False")
    for fast in (False, True):
        Predictor("starter", backend="torch", fast=fast)(pair()[0])
    assert seen == {(False, False), (True, True)}


def test_windows_paths_name_shipped_configs_and_span_drives():
    assert find_shipped(PureWindowsPath(r"configs\crack\demo.py")) == CONFIGS / "demo.py"
    photos = list(map(PureWindowsPath, [r"C:\a\1.jpg", r"D:\a\1.jpg", r"\\nas\site\1.jpg"]))
    labels = below_common_folder(photos, [photo.parent for photo in photos])
    assert [label.as_posix() for label in labels] == ["C/a/1.jpg", "D/a/1.jpg", "nas_site/1.jpg"]


@pytest.mark.gpu
@needs_gpu
def test_a_gpus_plain_path_is_float32_and_its_upsampling_half():
    photo = pair(0, (192, 256))[0]
    on_cpu, on_gpu = (
        Predictor("starter", device=name, fast=False)(photo) for name in ("cpu", "cuda")
    )
    assert abs(on_cpu - on_gpu).max() < 1e-4
    assert upsampled_type("nearest") == torch.float16


@pytest.mark.gpu
@pytest.mark.skipif(torch.cuda.device_count() < 2, reason="needs two CUDA devices")
def test_compiled_training_on_two_gpus_ends(own_data, tmp_path, port):  # noqa: F811
    text = "custom_hooks = [dict(type='CompileHook', mode='reduce-overhead')]"
    command = [REPO / "tools/dist_train.sh", child(tmp_path, str(TINY_SMALL), text), 2]
    flags = ["--data-root", own_data, "--work-dir", tmp_path]
    finish(start(*command, *flags, PORT=port, CUDA_VISIBLE_DEVICES="0,1"))
    assert Path(tmp_path, "epoch_2.pth").is_file()
