import ctypes
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from crack_mm import Predictor
from crack_mm.errors import InputError
from crack_mm.inference import export
from crack_mm.inference.files import load_model
from crack_mm.io import cache
from crack_mm.io.shipped import STARTER, resolve_model
from crack_mm.precision import graph_precision
from tests.layouts import pair, save
from tests.runs import TINY, needs_gpu, read, without_torch

pytestmark = pytest.mark.usefixtures("float32_cpu")
SHAPES = [(64, 96), (45, 70), (7, 9), (1, 1), (341, 512)]


def compiled(model, **options):
    predictor = Predictor(model, "cpu", **options)
    assert predictor.backend.startswith("OpenVINO")
    return predictor


@torch.no_grad()
def framework_answer(model, photo):
    """Through the framework's preprocessor and the bare network, without our pipeline."""
    data = dict(inputs=[torch.tensor(photo[..., ::-1].copy()).permute(2, 0, 1)])
    return model(model.data_preprocessor(data)["inputs"])[0, 0].sigmoid().numpy()


def assert_same(found, expected, predictor):
    assert (found.shape, found.dtype) == (expected.shape, np.float32)
    assert abs(found - expected).max() < (0.15 if "float16" in predictor.backend else 1e-3)


@pytest.mark.parametrize("starter", [False, True])
def test_every_back_end_gives_the_frameworks_answer_at_every_size(trained, starter):
    model = load_model(resolve_model("starter" if starter else trained))[0].eval()
    photos = [pair(0, (341, 512))[0][:rows, :columns] for rows, columns in SHAPES]
    expected = [framework_answer(model, photo) for photo in photos]
    assert np.ptp(expected[-1]) > (0.9 if starter else 0.02)
    eager = [Predictor(model, "cpu", backend="torch", fast=fast) for fast in (False, True)]
    for predictor in (*eager, compiled(model)):
        for found, photo, answer in zip(predictor.map(photos), photos, expected, strict=True):
            assert_same(found, answer, predictor)
            assert_same(predictor(photo), answer, predictor)
    assert eager[1].backend.startswith("PyTorch")


def test_the_fast_network_has_no_norms_or_side_heads_and_leaves_the_model_alone(trained):
    model = load_model(trained)[0]
    before = {name: weights.clone() for name, weights in model.state_dict().items()}
    names = " ".join(Predictor(model, "cpu", backend="torch").pipeline.backend.network.state_dict())
    assert "running_mean" not in names
    assert "auxiliary" not in names
    assert model.training
    torch.testing.assert_close(dict(model.state_dict()), before, atol=0, rtol=0)


def test_the_test_command_records_its_back_end_and_scores_the_same_on_each(cli, own_data, trained):
    flags = ["test", TINY, trained, "--data-root", own_data, "--device=cpu", "--json"]
    cli(*flags, "auto.json")
    cli(*flags, "torch.json", "--backend=torch")
    cli(*flags, "plain.json", "--cfg-options", "model.fast=False")
    auto, eager, plain = map(read, ("auto.json", "torch.json", "plain.json"))
    assert auto["backend"].startswith("OpenVINO")
    assert eager["backend"] == plain["backend"] == "PyTorch, float32"
    assert eager["ODS"] == pytest.approx(plain["ODS"], abs=0.001)
    assert auto["ODS"] == pytest.approx(
        plain["ODS"], abs=0.004 if "bfloat" in auto["backend"] else 0.001
    )


def test_arrays_of_every_kind_equal_the_file(tmp_path):
    predictor, grey = Predictor("starter"), pair()[0][..., 0]
    expected = predictor(save(tmp_path / "a.png", grey))
    rgba = np.dstack([grey] * 3 + [np.full_like(grey, 255)])
    for same in (
        grey,
        grey[..., None],
        rgba,
        grey / 255,
        grey * np.uint16(257),
        Image.fromarray(grey),
    ):
        assert_same(predictor(same), expected, predictor)
    for bad in (np.zeros((3, 40, 56)), np.zeros((0, 4)), np.zeros(5), np.array([["a"]])):
        with pytest.raises(InputError, match="is not a photo"):
            predictor(bad)


def test_one_photo_gives_one_mask_alone_or_in_a_folder_and_with_any_cache(
    cli, empty_cache, monkeypatch
):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")  # So that a folder's photos run side by side.
    for number in range(4):
        save(Path(f"in/{number}.png"), pair(number, (341, 512))[0])
    for run, inputs in dict(cold="in/2.png", warm="in/2.png", folder="in", torn="in").items():
        if run == "torn":
            (graph,) = empty_cache.iterdir()
            graph.write_bytes(graph.read_bytes()[:-9])
        cli("predict", "--model=starter", inputs, "--out", run, "--save-maps")
        assert Path(run, "maps/2.png").read_bytes() == Path("cold/maps/2.png").read_bytes()
        assert read(f"{run}/records/2.json")["backend"] == Predictor("starter").backend
    alone, among = (
        Predictor("starter")("in/2.png"),
        next(Predictor("starter").map(["in/2.png"] * 3)),
    )
    np.testing.assert_allclose(alone, among, atol=2e-6)  # Threads split a float32 sum differently.
    assert "earlier_run" in cli(
        "predict", "--model=starter", "in", "--out", "folder", "--backend", "torch"
    )
    assert "<dd>PyTorch, " in Path("folder/report.html").read_text()


def test_a_graph_that_differs_is_said_once_and_not_traced_again(empty_cache, monkeypatch, capsys):
    traces = []
    trace = export._trace
    monkeypatch.setattr(export, "_trace", lambda model: traces.append(1) or trace(model))
    monkeypatch.setattr(export, "FULL_PRECISION", -1)
    for _ in range(2):
        assert Predictor("starter", device="cpu").backend.startswith("PyTorch")
    assert (capsys.readouterr().err.count("differs from its source"), len(traces)) == (1, 1)
    with pytest.raises(InputError, match="differs from its source"):
        Predictor("starter", backend="openvino")


def test_a_map_that_is_not_finite_is_an_error():
    model = load_model(STARTER)[0]
    model.decode_head.levels[0].merge.bn.running_var.neg_()
    for backend in ("torch", "auto"):
        with pytest.raises(InputError, match="not finite"):
            Predictor(model, "cpu", backend=backend)(pair()[0])


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_does_not_grow_with_the_number_of_sizes():
    compiled(STARTER)
    code = """
import numpy, crack_mm
def resident(): return int(open("/proc/self/statm").read().split()[1]) * 4096
predictor, used = crack_mm.Predictor("starter", device="cpu"), []
for number in range(144):
    predictor(numpy.zeros((32 * (12 - number % 12), 32 * (12 - number // 12)), "uint8"))
    used.append(resident())
assert used[-1] - used[48] < 120e6  # With OpenVINO's own limit, it is 370 MB.
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@without_torch
def test_a_cached_graph_needs_no_torch_and_reports_to_nobody(tmp_path):
    compiled(STARTER)
    code = """
import sys, numpy, crack_mm
crack_mm.Predictor("starter", device="cpu")(numpy.zeros((9, 9)))
assert not {"torch", "openvino_telemetry"} & set(sys.modules)
"""
    subprocess.run(
        [sys.executable, "-c", code], env=os.environ | dict(HOME=str(tmp_path)), check=True
    )
    assert not (tmp_path / "intel").exists()


def test_the_cache_is_bounded_and_may_be_unwritable(empty_cache, monkeypatch):
    for number in range(cache.KEPT_GRAPHS + 3):
        cache.write_graph(str(number), b"graph")
    assert len(list(empty_cache.iterdir())) == cache.KEPT_GRAPHS
    monkeypatch.setenv("XDG_CACHE_HOME", __file__)
    assert compiled(STARTER)(pair()[0]).shape == (40, 56)


@pytest.mark.parametrize(("error", "chosen"), [(0.01, "bf16"), (0.2, "f32")])
def test_bfloat16_is_used_only_if_the_answer_survives_it(error, chosen):
    assert graph_precision(True, lambda kind: np.full((4, 4), error * (kind == "bf16"))) == chosen


def test_a_wrong_model_or_device_gets_a_message(tmp_path):
    for name in ("a.pth", "a.safetensors", "a.onnx"):
        Path(tmp_path / name).write_bytes(b"not a model")
        with pytest.raises(InputError, match=name):
            Predictor(tmp_path / name)
    with pytest.raises(InputError, match="no device cuda:99"):
        Predictor("starter", device="cuda:99")
    with pytest.raises(InputError, match="auto, torch or openvino"):
        Predictor("starter", backend="onnx")


@pytest.mark.gpu
@needs_gpu
@pytest.mark.parametrize("compile_it", [False, True])
def test_a_gpu_gives_the_cpus_masks(compile_it):
    photos = [pair(seed, (192, 256 + 32 * (seed // 3)))[0] for seed in range(6)]
    expected = Predictor("starter", device="cpu", fast=False).map(photos)
    found = Predictor("starter", device="cuda", compiled=compile_it).map(photos)
    for one, other in zip(found, expected, strict=True):
        assert ((one > 0.5) != (other > 0.5)).mean() < 0.0005


@pytest.mark.skipif(sys.platform != "linux", reason="asks glibc")
def test_dropping_predictors_leaves_the_signal_stack_valid():
    def signal_stack():
        ctypes.CDLL(None).sigaltstack(None, stack := (ctypes.c_size_t * 3)())
        return list(stack)

    first = compiled(STARTER)
    before, second = signal_stack(), compiled(STARTER)
    assert signal_stack() == before
    del first, second
    assert signal_stack() == before
