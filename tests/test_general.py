"""The general model's encoder, decoder, replay and optimiser."""

import io

import numpy as np
import pytest
import torch
from mmengine.optim import build_optim_wrapper
from mmengine.registry import init_default_scope
from mmengine.structures import PixelData
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from safetensors.torch import save_file

from crack_mm.engine.config import load_config
from crack_mm.errors import InputError
from crack_mm.inference.openvino_backend import _import_openvino
from crack_mm.models import BCEDiceLoss, ConvMuon, FrozenDinoV2
from crack_mm.models.backbones.windows import Spans, Windows
from crack_mm.models.decode_heads.guided import local_contrast
from crack_mm.models.muon import orthogonalised
from crack_mm.models.replay import Encoded, Replay
from tests.layouts import pair
from tests.runs import REPO

pytestmark = pytest.mark.usefixtures("float32_cpu")
CPU = torch.device("cpu")


@pytest.fixture
def config():
    init_default_scope("mmseg")
    torch.manual_seed(0)
    np.random.seed(0)
    cfg = load_config(REPO / "configs/crack/general.py")
    cfg.model.backbone.update(blocks=(1,), window=3, pretrained=False)
    return cfg


def labelled(seeds):
    pairs = [pair(seed, (64, 64)) for seed in seeds]
    labels = [PixelData(data=torch.from_numpy(mask)[None].long()) for _, mask in pairs]
    return dict(
        inputs=[torch.from_numpy(photo).permute(2, 0, 1) for photo, _ in pairs],
        data_samples=[SegDataSample(gt_sem_seg=label) for label in labels],
    )


def test_training_fits_the_decoder_and_leaves_the_encoder(config):
    model = MODELS.build(config.model)
    model.init_weights()
    before = {name: weights.clone() for name, weights in model.named_parameters()}
    optimizer = build_optim_wrapper(model, config.optim_wrapper)
    steps = [model.train_step(labelled([0, 1]), optimizer) for _ in range(25)]
    assert steps[-1]["decode.loss_bce_dice"] < 0.5 * steps[0]["decode.loss_bce_dice"]
    for name, weights in model.named_parameters():
        assert torch.equal(weights, before[name]) == name.startswith("backbone.vit."), name


@pytest.mark.parametrize("shape", [(1, 1), (16, 48), (37, 130)])
def test_it_takes_any_size(config, shape):
    logits = MODELS.build(config.model).eval()._forward(torch.randn(2, 3, *shape))
    assert logits.shape == (2, 1, *shape)
    assert logits.isfinite().all()


@pytest.mark.filterwarnings("ignore")
def test_a_traced_graph_holds_at_other_sizes(config):
    model = MODELS.build(config.model).eval().requires_grad_(False)
    model.forward, model.fast = model._forward, False
    graph, free = io.BytesIO(), {"images": {0: "count", 2: "height", 3: "width"}}
    options = dict(dynamo=False) if torch.__version__ >= "2.5" else {}
    example = (torch.zeros(1, 3, 35, 40),)
    torch.onnx.export(
        model,
        example,
        graph,
        input_names=["images"],
        dynamic_axes=free,
        opset_version=17,
        **options,
    )
    core = _import_openvino().Core()
    exact = dict(INFERENCE_PRECISION_HINT="f32")
    compiled = core.compile_model(core.read_model(graph.getvalue()), "CPU", exact)
    for shape in [(64, 96), (101, 170), (9, 20)]:
        images = torch.randn(2, 3, *shape)
        np.testing.assert_allclose(compiled(images.numpy())[0], model(images), atol=1e-4)


def test_spans_cover_every_length():
    for length in range(1, 130):
        for longest in (1, 3, 20):
            spans = Spans.along(length, longest, CPU)
            assert spans.side <= longest
            assert spans.taken[spans.kept].tolist() == list(range(length))
            assert (spans.taken.reshape(spans.count, -1).diff() == 1).all()


def test_windows_are_squares_of_the_grid_and_join_again():
    grids = torch.randn(2, 7, 10, 3)
    windows = Windows.over(grids, 4)
    tokens = windows.split(grids)
    assert torch.equal(tokens[1], grids[0, :4, 3:7].reshape(16, 3))
    assert torch.equal(windows.join(tokens), grids)


def published_file(path):
    """Random weights under the names and shapes of facebook/dinov2-small's first block."""
    shapes = {
        "embeddings.cls_token": (1, 1, 384),
        "embeddings.position_embeddings": (1, 1370, 384),
        "encoder.layer.0.layer_scale1.lambda1": (384,),
        "encoder.layer.0.layer_scale2.lambda1": (384,),
    }
    block = {"norm1": (384,), "norm2": (384,), "mlp.fc1": (1536, 384), "mlp.fc2": (384, 1536)}
    for part in ("attention.query", "attention.key", "attention.value", "output.dense"):
        block[f"attention.{part}"] = (384, 384)
    layers = {f"encoder.layer.0.{name}": shape for name, shape in block.items()}
    layers["embeddings.patch_embeddings.projection"] = (384, 3, 14, 14)
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    weights = {name: torch.randn(shape) for name, shape in shapes.items()}
    save_file(weights, path)
    return weights


def test_published_weights_load_with_the_model(config, tmp_path):
    weights = published_file(tmp_path / "model.safetensors")
    config.model.backbone.pretrained = str(tmp_path / "model.safetensors")
    model = MODELS.build(config.model)
    model.init_weights()
    joined = model.backbone.vit.blocks[0].attn.qkv.weight.chunk(3)
    for found, part in zip(joined, ("query", "key", "value"), strict=True):
        assert torch.equal(found, weights[f"encoder.layer.0.attention.attention.{part}.weight"])


def test_other_weights_are_refused(tmp_path):
    published_file(tmp_path / "short.safetensors")
    (tmp_path / "text.safetensors").write_text("no weights")
    encoder = FrozenDinoV2(blocks=[2])
    for name in ("short", "text", "absent"):
        with pytest.raises(InputError, match=f"{name}.safetensors does not hold"):
            encoder.load_published(tmp_path / f"{name}.safetensors")


def test_local_contrast_ignores_exposure():
    grey = torch.from_numpy(pair(0, (64, 64))[0][..., 0] / 255).float()[None, None]
    bright, dark = local_contrast(grey), local_contrast(0.7 * grey)
    assert (bright - dark).abs().mean() < 0.05 * bright.abs().mean()


def crop(error=1.0, side=16):
    return Encoded(torch.zeros(1), torch.zeros(1), torch.zeros(1, side, side), error)


def test_replay_adds_only_the_latest_crops_of_the_same_size():
    replay = Replay(repeats=2, capacity=3)
    batches = [replay.mixed_with([crop(error=number)]) for number in range(30)]
    assert [len(batch) for batch in batches[:4]] == [1, 2, 3, 3]
    assert all(0 < new.error - old.error <= 3 for new, *kept in batches for old in kept)
    assert len(replay.mixed_with([crop(side=32)])) == 1


@pytest.mark.parametrize(("focus", "share"), [(0, 0.1), (1, 0.7)])
def test_replay_can_dwell_on_mistakes(focus, share):
    np.random.seed(0)
    drawn = []
    for _ in range(300):
        replay = Replay(repeats=1, focus=focus)
        replay.mixed_with([crop(error=float(number == 0)) for number in range(10)])
        drawn.append(replay.mixed_with([crop()])[1].error)
    assert np.mean(drawn) == pytest.approx(share, abs=0.08)


def test_the_model_tells_replay_its_errors(config):
    config.model.replay.focus = 1
    model = MODELS.build(config.model)
    model.init_weights()
    torch.nn.init.constant_(model.decode_head.conv_seg.bias, -50)  # It finds nothing.
    data = labelled([0, 1])
    data["data_samples"][0].gt_sem_seg.data.zero_()
    model(**model.data_preprocessor(data, True), mode="loss")
    sound, cracked = model.replay.kept
    assert sound.error == 0
    assert cracked.error > 0.8


@pytest.mark.parametrize("shape", [(8, 40), (40, 8)])
def test_orthogonalising_evens_out_singular_values(shape):
    torch.manual_seed(0)
    uneven = torch.randn(shape) * torch.logspace(0, -1.5, shape[1])
    assert (torch.linalg.svdvals(orthogonalised(uneven)) - 1).abs().max() < 0.35


def test_biases_get_the_step_of_adamw():
    torch.manual_seed(0)
    ours, theirs = (torch.ones(6, requires_grad=True) for _ in range(2))
    settings = dict(lr=0.1, weight_decay=0.1)
    optimizers = ConvMuon([ours], **settings), torch.optim.AdamW([theirs], **settings)
    for gradient in torch.randn(5, 6):
        ours.grad, theirs.grad = gradient.clone(), gradient.clone()
        for optimizer in optimizers:
            optimizer.step()
    torch.testing.assert_close(ours, theirs)


def test_smoothing_keeps_dice_teaching_on_a_sound_image():
    def slope(smooth):
        logits = torch.full((1, 1, 64, 64), -3.0, requires_grad=True)
        loss = BCEDiceLoss(per_image=True, smooth=smooth, bce_weight=0)
        loss(logits, torch.zeros(1, 64, 64)).backward()
        return logits.grad.sum()

    assert slope(200) > 20 * slope(1) > 0
