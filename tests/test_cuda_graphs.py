"""CUDA graphs give the answers of plain calls."""

from pathlib import Path

import numpy as np
import pytest
import torch

from crack_mm import Predictor
from crack_mm.cuda_graphs import KEPT_SIZES, Replayed
from crack_mm.engine import resolve
from crack_mm.io.weights import read_checkpoint
from tests.layouts import pair
from tests.runs import TINY_SMALL, child, needs_gpu, resolved


@pytest.mark.parametrize(
    ("device", "launcher", "options", "has_graphs"),
    [
        ("cuda:0", "none", {}, True),
        ("cpu", "none", {}, False),
        ("cpu", "none", {"default_hooks.graphs": dict(type="CudaGraphHook")}, False),
        ("cuda:0", "pytorch", {}, False),
        ("cuda:0", "none", {"model.fast": False}, False),
        ("cuda:0", "none", {"default_hooks.graphs": None}, False),
        ("cuda:0", "none", {"custom_hooks": [dict(type="CompileHook")]}, False),
    ],
)
def test_graphs_are_the_fast_path_of_one_gpu(monkeypatch, device, launcher, options, has_graphs):
    monkeypatch.setattr(resolve, "choose_device", lambda asked: device)
    monkeypatch.setattr(resolve, "needs_loss_scaling", lambda device: False)
    cfg = resolved("effb5_cfd", options, stage="train", launcher=launcher)
    assert bool(cfg.default_hooks.get("graphs")) == has_graphs


def test_the_hooks_own_step_is_the_frameworks(cli, own_data, monkeypatch):
    """With plain calls in the place of graphs, which leaves the handling of the gradients."""
    states = set()

    class PlainCalls:
        graphs = 0

        def __init__(self, function, device):
            self.function = function

        def __call__(self, *inputs, state):
            states.add(state)
            return self.function(*inputs)

    monkeypatch.setattr("crack_mm.engine.hooks.graphs.Replayed", PlainCalls)
    text = "default_hooks = dict(norms=dict(type='FreezeNormsHook', share=0.5))\n"
    text += "optim_wrapper = dict(clip_grad=dict(max_norm=0.1))\n"
    for name, more in dict(plain="", hooked="custom_hooks = [dict(type='CudaGraphHook')]").items():
        config = child(Path(), str(TINY_SMALL), text + more, name)
        assert "decode.loss" in cli("train", config, "--data-root", own_data, "--device=cpu")
    plain, hooked = (
        read_checkpoint(Path("work_dirs", name, "epoch_2.pth"))["state_dict"]
        for name in ("plain", "hooked")
    )
    torch.testing.assert_close(hooked, plain, rtol=0, atol=0)
    assert len(states) == 2


@pytest.mark.gpu
@needs_gpu
@pytest.mark.parametrize("model", ["starter", "general"])
def test_a_replayed_photo_gets_the_map_of_its_first_call(model, request):
    if model == "general":
        request.getfixturevalue("encoder")
    photos = [pair(seed, shape)[0] for seed in range(5) for shape in [(150, 200), (97, 130)]]
    expected = [Predictor(model)(photo) for photo in photos[-2:]]
    predictor = Predictor(model)
    found = list(predictor.map(photos))
    assert predictor.pipeline.backend.replayed.graphs >= 2
    assert not np.array_equal(found[-1], found[-3])
    assert all(map(np.array_equal, found[-2:], expected))


@pytest.mark.gpu
@needs_gpu
def test_a_function_that_waits_for_the_gpu_is_not_recorded():
    replayed = Replayed(lambda x: [x * x.sum().item()], torch.device("cuda"))
    for value in range(6):
        assert replayed(torch.tensor([value], device="cuda"))[0].item() == value**2
    assert not replayed.graphs


@pytest.mark.gpu
@needs_gpu
def test_recording_goes_on_after_many_other_sizes():
    replayed = Replayed(lambda x: [x @ x], torch.device("cuda"))
    others = range(3, 3 + KEPT_SIZES)
    for value, side in enumerate([2] * 5 + [*others] + [2] * 5):
        (found,) = replayed(torch.full((side, side), float(value), device="cuda"))
        assert (found == side * value**2).all()
    assert replayed.graphs == 1


@pytest.mark.gpu
@needs_gpu
def test_replayed_training_takes_the_plain_steps(cli, own_data, tmp_path):
    """With a short last batch, and norms that are frozen halfway: four graphs."""
    text = "default_hooks = dict(norms=dict(type='FreezeNormsHook', share=0.5))"
    config = child(tmp_path, str(TINY_SMALL), text)
    flags = ["--data-root", own_data, "--cfg-options", "train_cfg.max_epochs=10"]
    flags += ["train_dataloader.batch_size=6"]

    def weights(name, *options):
        cli("train", config, f"--work-dir={name}", *flags, *options)
        saved = read_checkpoint(Path(name, "epoch_10.pth"))["state_dict"]
        return torch.cat([saved[key].flatten() for key in saved if key.endswith("weight")])

    start = weights("still", "optim_wrapper.optimizer.lr=1e-12")
    plain, replayed = weights("plain", "default_hooks.graphs=None"), weights("replayed")
    assert "graphs that were replayed: 4" in next(Path("replayed").rglob("*.log")).read_text()
    assert (replayed - plain).norm() < 0.25 * (plain - start).norm()
