"""What every shipped config and every family of backbones must do."""

import io
from functools import cache

import numpy as np
import pytest
import torch
from mmengine.dataset import default_collate, pseudo_collate
from mmengine.model import convert_sync_batchnorm, revert_sync_batchnorm
from mmengine.optim import build_optim_wrapper
from mmengine.registry import init_default_scope
from mmengine.runner import set_random_seed
from mmseg.registry import DATASETS, MODELS

from crack_mm import Predictor
from crack_mm.engine.config import load_config
from crack_mm.engine.resolve import Flags, resolve
from crack_mm.errors import InputError
from tests.layouts import pair
from tests.runs import ORIGINAL_STACK, REPO, TINY, build_model
from tests.test_models import batch, losses_of
from tests.test_predictor import framework_answer

pytestmark = pytest.mark.usefixtures("float32_cpu")
SHIPPED = sorted(REPO.glob("configs/[!_]*/*.py"))
NO_GRAPH = ("AIFT", "MedianBaseline", "EncoderDecoder")  # SegFormer's trace holds for one size.
PHOTO = pair(0, (37, 51))[0]


def two_samples(cfg, root):
    """From the config's own pipeline, on small crops of generated photos."""
    if cfg.model.type == "AIFT":
        cfg.model.update(width=4, patch_size=32)
        dataset = dict(cfg.train_dataloader.dataset, patch_size=32, margin=0)
        dataset["dataset"] = dict(type="CrackFreeDataset", data_root=str(root / "test" / "images"))
    else:
        # At 32 px, the deepest norms would see two values, and gradients explode.
        flags = Flags(options=dict(crop_size=64), data=dict(data_root=str(root)))
        dataset = resolve(cfg, flags).train_dataloader.dataset
        if dataset.type == "MixedDataset":
            for part in dataset.datasets:
                if part.type != "GeneratedDataset":
                    part.type = "CrackDataset"
                    part.pop("folder", None)
        elif dataset.type != "GeneratedDataset":
            dataset.type = "CrackDataset"
    built = DATASETS.build(dataset)
    return (default_collate if cfg.model.type == "AIFT" else pseudo_collate)([built[0], built[1]])


@torch.no_grad()
def make_maps_vary(model):
    """Gives untrained weights activations like trained ones, neither dying out nor saturated."""
    if not hasattr(model.decode_head, "conv_seg"):
        return model.eval().calibrate([(PHOTO, np.ones(PHOTO.shape[:2], bool))])
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1
            layer.bias.fill_(1.5)  # Around 0, a deep random network is chaotic.
    photos = torch.tensor(np.array([pair(seed, (96, 96))[0] for seed in range(2)]))
    images = model.data_preprocessor(dict(inputs=list(photos.permute(0, 3, 1, 2))))["inputs"]
    logits = model.train()(images)
    output = model.decode_head.conv_seg
    output.bias -= logits.mean()
    for weights in output.parameters():
        weights /= logits.std()
    model.eval()


def assert_fast_equals_plain(model):
    plain = Predictor(model, "cpu", fast=False)(PHOTO)
    assert plain.std() > 0.02, "The map is too even to show a fault."
    fast = Predictor(model, "cpu")
    assert abs(fast(PHOTO) - plain).max() < (0.08 if "bfloat" in fast.backend else 1e-3)
    return fast


@cache
def first_with(model):
    """Many configs differ only in their data or schedule. One network is compiled once."""
    return next(path for path in SHIPPED if network_of(path) == model)


@cache
def network_of(path):
    return repr(load_config(path).model)


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_a_config_builds_trains_loads_and_its_fast_path_gives_the_plain_answer(path, own_data):
    if ORIGINAL_STACK and "compiled" in path.stem:
        pytest.skip("compiling and fused SGD need a later torch")
    init_default_scope("mmseg")
    set_random_seed(0)
    cfg = load_config(path)
    trains = cfg.model.type != "MedianBaseline" and "train_dataloader" in cfg
    data = trains and two_samples(cfg, own_data)
    model = MODELS.build(cfg.model)
    if data:
        optimizer = build_optim_wrapper(model, cfg.optim_wrapper)
        learning = next(weights for weights in model.parameters() if weights.requires_grad)
        before = learning.clone()
        for _ in range(2):
            assert all(loss.isfinite() for loss in model.train_step(data, optimizer).values())
        assert not torch.equal(learning, before)
    if first_with(network_of(path)) != path:
        return
    make_maps_vary(model)
    torch.save(model.state_dict(), file := io.BytesIO())
    loaded = MODELS.build(cfg.model)
    loaded.load_state_dict(torch.load(io.BytesIO(file.getvalue()), weights_only=True), strict=True)
    torch.testing.assert_close(loaded.state_dict(), model.state_dict(), atol=0, rtol=0)
    fast = assert_fast_equals_plain(loaded)
    assert fast.backend.startswith("OpenVINO") == (cfg.model.type not in NO_GRAPH)


def test_a_constant_map_fails_the_contract():
    model = build_model()
    make_maps_vary(model)
    model.decode_head.conv_seg.weight.data.zero_()
    with pytest.raises(AssertionError, match="too even"):
        assert_fast_equals_plain(model)


def timm(name, **options):
    return dict(type="TimmEncoder", model_name=name, pretrained=False, **options)


BACKBONES = dict(
    efficientnet=timm("tf_efficientnet_b0.aa_in1k", in_channels=1),
    vgg=timm("vgg11_bn"),
    resnet=timm("resnet10t"),
    norms_with_activations=timm("mobilenetv3_small_050"),
    mmseg_from_stride_4=dict(type="ResNetV1c", depth=18, stem_channels=8, base_channels=8),
    mmseg_dilated=dict(
        type="ResNet", depth=18, base_channels=8, strides=(1, 2, 1, 1), dilations=(1, 1, 2, 4)
    ),
    mmseg_transformer=dict(type="MixVisionTransformer", embed_dims=8, num_layers=[1] * 4),
    mmseg_timm=dict(type="TIMMBackbone", model_name="mobilenetv2_035", pretrained=False),
    mmpretrain=dict(
        type="mmpretrain.ConvNeXt",
        arch=dict(depths=[1] * 4, channels=[8] * 4),
        out_indices=range(4),
        gap_before_final_norm=False,
    ),
)


def with_backbone(backbone):
    init_default_scope("mmseg")
    return MODELS.build(dict(load_config(TINY).model, backbone=backbone))


@pytest.mark.parametrize("family", BACKBONES)
def test_any_pyramid_backbone_trains_and_its_fast_path_equals_the_plain_one(family):
    torch.manual_seed(0)
    model = with_backbone(BACKBONES[family])
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1  # Keeps untrained activations at a size where faults show.
    sum(losses_of(model, batch(96, 96, labelled=True)).values()).backward()
    assert all(weights.grad is not None for weights in model.decode_head.parameters())
    model.eval()
    expected = framework_answer(model, PHOTO)
    assert expected.std() > 1e-4
    synchronised = revert_sync_batchnorm(convert_sync_batchnorm(model))
    eager = Predictor(synchronised, "cpu", backend="torch")
    np.testing.assert_allclose(eager(PHOTO), expected, atol=1e-4)
    predictor = Predictor(synchronised, "cpu")
    # Its trace holds for one size only, which the check at compile time finds.
    assert predictor.backend.startswith("PyTorch" if "transformer" in family else "OpenVINO")
    np.testing.assert_allclose(
        predictor(PHOTO), expected, atol=0.05 if "bfloat" in predictor.backend else 1e-4
    )


@pytest.mark.parametrize("name", ["efficientnet_b0_gn", "efficientnet_blur_b0"])
def test_efficientnets_with_other_norms_or_strides_have_the_papers_skips(name):
    torch.manual_seed(0)
    model = with_backbone(timm(name))
    assert model.pyramid.channels == [3, 96, 144, 240, 672, 1280]
    sum(losses_of(model, batch(64, 64, labelled=True)).values()).backward()
    make_maps_vary(model)
    assert_fast_equals_plain(model)


def test_a_backbone_that_is_no_pyramid_gets_a_message():
    with pytest.raises(InputError, match="out_indices"):
        with_backbone(dict(type="ResNet", depth=18, base_channels=8, out_indices=[3]))
