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
from crack_mm.inference import cache, openvino_backend
from crack_mm.inference.loading import load_model
from crack_mm.inference.torch_backend import batches
from crack_mm.io.starter import STARTER, resolve_model
from crack_mm.models import MultiScaleTTA
from tests.layouts import pair, save
from tests.runs import TINY, read, without_torch
from tests.test_models import probabilities

pytestmark = pytest.mark.usefixtures("float32_cpu")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
SHAPES = [(64, 96), (45, 70), (7, 9), (1, 1), (341, 512)]


def compiled(model, **options):
    predictor = Predictor(model, "cpu", **options)
    predictor.prepare(images=100, pixels=10**8)
    assert predictor.backend.startswith("OpenVINO")
    return predictor


def framework_answer(model, photo):
    with torch.no_grad():
        data = dict(inputs=[torch.tensor(photo[..., ::-1].copy()).permute(2, 0, 1)])
        return model.test_step(data)[0].seg_logits.data[0].numpy()


def assert_same(found, expected, predictor):
    assert (found.shape, found.dtype) == (expected.shape, np.float32)
    assert abs(found - expected).max() < (0.15 if "float16" in predictor.backend else 1e-3)


@pytest.mark.parametrize("starter", [False, True])
def test_every_back_end_gives_the_frameworks_answer_at_every_size(trained, starter):
    model = load_model(resolve_model(None if starter else trained)).segmentor.eval()
    photos = [pair(0, (341, 512))[0][:rows, :columns] for rows, columns in SHAPES]
    expected = [framework_answer(model, photo) for photo in photos]
    assert np.ptp(expected[-1]) > (0.9 if starter else 0.02)
    eager = [Predictor(model, "cpu", fast=fast) for fast in (False, True)]
    eager[1].prepare(1, 1)
    for predictor in (*eager, compiled(model)):
        for found, photo, answer in zip(predictor.map(photos), photos, expected, strict=True):
            assert_same(found, answer, predictor)
            assert_same(predictor(photo), answer, predictor)
    assert eager[1].backend.startswith("PyTorch")


def test_the_fast_network_has_no_norms_or_side_heads_and_leaves_the_model_alone(trained):
    model = load_model(trained).segmentor
    before = {name: weights.clone() for name, weights in model.state_dict().items()}
    names = " ".join(Predictor(model, "cpu")._backend.network.state_dict())
    assert "running_mean" not in names
    assert "auxiliary" not in names
    assert model.training
    torch.testing.assert_close(dict(model.state_dict()), before, atol=0, rtol=0)


def test_tta_and_tiles_equal_those_of_testing(trained):
    model = load_model(trained).segmentor.eval()
    noise = torch.manual_seed(1) and torch.randint(0, 256, (2, 3, 45, 70), dtype=torch.uint8)
    photo = noise[0].flip(0).permute(1, 2, 0).numpy()
    expected = probabilities(MultiScaleTTA(model, [0.75, 1.0]), 45, 70)[0, 0].numpy()
    assert_same((predictor := Predictor(trained, "cpu", tta=True))(photo), expected, predictor)
    model.test_cfg.update(crop_size=(32, 48), stride=(20, 40))
    assert_same(
        (predictor := Predictor(model, "cpu"))(photo), framework_answer(model, photo), predictor
    )


def test_the_test_command_goes_through_the_predictor_and_scores_the_same(cli, own_data, trained):
    flags = ["test", TINY, trained, "--data-root", own_data, "--json"]
    assert "Predicting with" in cli(*flags, "fast.json")
    assert "Predicting with" not in cli(*flags, "plain.json", "--cfg-options", "model.fast=False")
    assert read("fast.json")["ODS"] == pytest.approx(read("plain.json")["ODS"], abs=0.001)


def test_arrays_of_every_kind_equal_the_file(tmp_path):
    predictor, grey = Predictor(), pair()[0][..., 0]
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
        with pytest.raises(InputError, match="is no photo"):
            predictor(bad)


def test_one_image_never_compiles_and_a_series_compiles_once(empty_cache):
    predictor = Predictor(device="cpu")
    predictor(pair(0, (512, 512))[0])
    assert predictor.backend.startswith("PyTorch")
    assert not empty_cache.exists()
    shapes = [(200 + 10 * i, 400) for i in range(5)]
    assert [m.shape for m in predictor.map(np.zeros(s, np.uint8) for s in shapes)] == shapes
    assert predictor.backend.startswith("OpenVINO")
    (graph,) = empty_cache.iterdir()
    assert Predictor(device="cpu").card == predictor.card
    graph.write_bytes(graph.read_bytes()[:-9])
    assert Predictor(device="cpu").backend.startswith("PyTorch")


@without_torch
def test_a_cached_graph_needs_no_torch_and_reports_to_nobody(tmp_path):
    compiled(STARTER)
    code = """
import sys, numpy, crack_mm
crack_mm.Predictor(device="cpu")(numpy.zeros((9, 9)))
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


@pytest.mark.parametrize(("error", "chosen"), [(0.01, "bfloat16"), (0.2, "float32")])
def test_bfloat16_is_used_only_if_the_answer_survives_it(monkeypatch, error, chosen):
    backend = compiled(STARTER)._backend
    del backend._precision
    backend._core = type("Core", (), dict(get_property=lambda *_: ["BF16"]))()
    backend._compiled = {(1, "f32"): None, (1, "bf16"): None}
    run = lambda _, __, ___, kind: iter([np.full((4, 4), error * (kind == "bf16"))])  # noqa: E731
    monkeypatch.setattr(openvino_backend.OpenVinoBackend, "_run", run)
    assert backend.name == f"OpenVINO, {chosen}"


def test_batches_hold_one_size_within_the_budget():
    images = [np.zeros((*shape, 3)) for shape in [(2, 2)] * 5 + [(2, 3), (9, 9), (9, 9)]]
    assert [len(batch) for batch in batches(images, pixels=12)] == [3, 2, 1, 1, 1]


def test_a_wrong_model_or_device_gets_a_message(tmp_path):
    for name in ("a.pth", "a.safetensors", "a.onnx"):
        Path(tmp_path / name).write_bytes(b"not a model")
        with pytest.raises(InputError, match=name):
            Predictor(tmp_path / name)
    with pytest.raises(InputError, match="no device cuda:99"):
        Predictor(device="cuda:99")


@pytest.mark.gpu
@needs_gpu
@pytest.mark.parametrize("compile_it", [False, True])
def test_a_gpu_gives_the_cpus_masks(compile_it):
    photos = [pair(seed, (192, 256 + 32 * (seed // 3)))[0] for seed in range(6)]
    expected = Predictor(device="cpu", fast=False).map(photos)
    found = Predictor(device="cuda", compiled=compile_it).map(photos)
    for one, other in zip(found, expected, strict=True):
        assert ((one > 0.5) != (other > 0.5)).mean() < 0.0005
