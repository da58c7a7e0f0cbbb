"""Two gloo ranks on the CPU, through the launchers that GPUs use."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from crack_mm.datasets import samplers
from crack_mm.errors import InputError
from crack_mm.io.weights import read_checkpoint
from crack_mm.models import BCEDiceLoss
from tests.runs import REPO, TINY, TINY_AIFT, build_model, read


@pytest.fixture
def port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return str(free.getsockname()[1])


def start(*command, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | dict(PATH=path, CUDA_VISIBLE_DEVICES="", OMP_NUM_THREADS="1") | variables
    return subprocess.Popen(list(map(str, command)), env=env)


def finish(*processes):
    try:
        assert [process.wait(240) for process in processes] == [0] * len(processes)
    finally:
        for process in processes:
            process.terminate()


def test_two_nodes_keep_the_total_batch(own_data, tmp_path, port):
    command = [
        REPO / "tools/dist_train.sh",
        TINY,
        1,
        "--data-root",
        own_data,
        "--work-dir",
        tmp_path,
    ]
    finish(*(start(*command, PORT=port, NNODES="2", NODE_RANK=node) for node in "01"))
    assert read_checkpoint(tmp_path / "epoch_2.pth")["meta"]["iter"] == 2 * 16 / 8


@pytest.mark.parametrize("launcher", ["pytorch", "slurm"])
def test_two_ranks_score_five_images_as_one_does(cli, own_data, trained, port, launcher):
    flags = ["--data-root", own_data, "--tta", "--cfg-options", "model.fast=False", "--json"]
    cli("test", TINY, trained, *flags, "one.json")
    flags += ["two.json", "--out", "out"]
    if launcher == "pytorch":
        finish(start(REPO / "tools/dist_test.sh", TINY, trained, 2, *flags, PORT=port))
    else:
        command = [
            sys.executable,
            REPO / "tools/test.py",
            TINY,
            trained,
            *flags,
            "--launcher=slurm",
        ]
        job = dict(SLURM_NTASKS="2", MASTER_ADDR="127.0.0.1", MASTER_PORT=port)
        finish(*(start(*command, SLURM_PROCID=rank, SLURM_LOCALID=rank, **job) for rank in "01"))
    one, two = (read(name) | {"hardware": None} for name in ("one.json", "two.json"))
    curve = one.pop("curve")
    assert two.pop("curve") == {name: pytest.approx(curve[name], abs=1e-4) for name in curve}
    assert two == pytest.approx(one, abs=1e-4)
    assert two["images"] == len(list(Path("out/maps").iterdir())) == 5


SHARED_LOSS = """
import torch
from crack_mm.models import BCEDiceLoss
torch.distributed.init_process_group("gloo")
rank = torch.distributed.get_rank()
logits, target = (whole.chunk(2)[rank].clone() for whole in torch.load("batch.pt"))
loss = BCEDiceLoss()(logits.requires_grad_(), target)
loss.backward()
torch.save((loss.detach(), logits.grad / 2), f"{rank}.pt")  # DDP averages over the ranks.
"""


def test_the_loss_of_two_ranks_is_that_of_the_whole_batch(tmp_path, monkeypatch, port):
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)
    logits, target = torch.randn(4, 1, 8, 8), (torch.rand(4, 8, 8) < 0.2).long()
    target[0], target[1] = 0, 255
    torch.save((logits, target), "batch.pt")
    job = dict(WORLD_SIZE="2", MASTER_ADDR="127.0.0.1", MASTER_PORT=port)
    finish(*(start(sys.executable, "-c", SHARED_LOSS, RANK=rank, **job) for rank in "01"))
    losses, gradients = zip(*(torch.load(f"{rank}.pt") for rank in "01"), strict=True)
    whole = BCEDiceLoss()(logits.requires_grad_(), target)
    whole.backward()
    torch.testing.assert_close(losses, (whole, whole))
    torch.testing.assert_close(torch.cat(gradients), logits.grad)


def test_a_batch_that_the_ranks_cannot_share_is_refused(monkeypatch):
    monkeypatch.setattr(samplers, "get_world_size", lambda: 3)
    with pytest.raises(InputError, match="8 cannot be shared by 3"):
        samplers.TotalBatchSampler(range(16), 8)


DUMP_WEIGHTS = """
import sys
import torch
from mmengine.hooks import Hook
from mmengine.runner import Runner
from crack_mm.cli import main

class Dump(Hook):
    def before_train(self, runner):
        torch.save(runner.model.module.state_dict(), f"start{runner.rank}.pt")
    def after_train(self, runner):
        torch.save(runner.model.module.state_dict(), f"end{runner.rank}.pt")

train = Runner.train
Runner.train = lambda runner: runner.register_hook(Dump()) or train(runner)
sys.exit(main(sys.argv[1:]))
"""


def test_the_gan_trains_and_resumes_on_two_ranks(own_data, tmp_path, monkeypatch, port):
    def train(*flags):
        command = [sys.executable, "-c", DUMP_WEIGHTS, "train", TINY_AIFT, "--launcher=pytorch"]
        command += ["--data-root", own_data / "train/images", "--work-dir=w", *flags]
        job = dict(WORLD_SIZE="2", MASTER_ADDR="127.0.0.1", MASTER_PORT=port)
        finish(*(start(*command, RANK=rank, LOCAL_RANK=rank, **job) for rank in "01"))
        return [torch.load(f"{name}.pt") for name in ("start0", "start1", "end0", "end1")]

    def assert_equal(first, second):
        torch.testing.assert_close(dict(first), dict(second), atol=0, rtol=0)

    monkeypatch.chdir(tmp_path)
    fresh, _, trained, other_rank = train()
    assert_equal(trained, other_rank)
    for key in ("generator.output.weight", "image_critic.score.weight"):
        assert not torch.equal(fresh[key], trained[key])

    alone = build_model(TINY_AIFT)
    alone.load_state_dict(read_checkpoint(Path("w/epoch_2.pth"))["state_dict"], strict=True)
    assert_equal(alone.state_dict(), trained)

    *resumed, last, last_of_other_rank = train(
        "--resume", "--cfg-options", "train_cfg.max_epochs=3"
    )
    for weights in resumed:
        assert_equal(weights, trained)
    assert_equal(last, last_of_other_rank)
