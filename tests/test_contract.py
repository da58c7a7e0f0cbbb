"""What every shipped config and every family of backbones must do."""

import io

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
from crack_mm.engine.shorthands import apply_shorthands
from crack_mm.errors import InputError
from tests.layouts import pair
from tests.runs import ORIGINAL_STACK, REPO, TINY
from tests.test_models import batch, losses_of
from tests.test_predictor import framework_answer

pytestmark = pytest.mark.usefixtures("float32_cpu")
SHIPPED = sorted(REPO.glob("configs/[!_]*/*.py"))
PHOTO = pair(0, (37, 51))[0]


def two_samples(cfg, root):
    """From the config's own pipeline, on small crops of generated photos."""
    if cfg.model.type == "AIFT":
        cfg.model.update(width=4, patch_size=32)
        dataset = dict(cfg.train_dataloader.dataset, patch_size=32, margin=0)
        dataset["dataset"] = dict(type="CrackFreeDataset", data_root=str(root / "test" / "images"))
    else:
        cfg.crop_size = 64  # At 32, the deepest norms would see two values, and gradients explode.
        apply_shorthands(cfg, dict(data_root=str(root)))
        dataset = cfg.train_dataloader.dataset
        if dataset.type != "GeneratedDataset":
            dataset.type = "CrackDataset"
    built = DATASETS.build(dataset)
    return (default_collate if cfg.model.type == "AIFT" else pseudo_collate)([built[0], built[1]])


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_a_config_builds_trains_predicts_and_loads(path, own_data):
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
        before = next(model.parameters()).clone()
        for _ in range(2):
            assert all(loss.isfinite() for loss in model.train_step(data, optimizer).values())
        assert not torch.equal(next(model.parameters()), before)
    torch.save(model.state_dict(), file := io.BytesIO())
    loaded = MODELS.build(cfg.model)
    loaded.load_state_dict(torch.load(io.BytesIO(file.getvalue()), weights_only=True), strict=True)
    found = Predictor(loaded, "cpu")(PHOTO)
    assert found.shape == PHOTO.shape[:2]
    assert ((found >= 0) & (found <= 1)).all()
    np.testing.assert_array_equal(found, Predictor(model, "cpu")(PHOTO))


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
    predictor = Predictor(synchronised, "cpu")
    np.testing.assert_allclose(predictor(PHOTO), expected, atol=1e-4)
    predictor.prepare(100, 10**8)
    # Its trace holds for one size only, which the check at compile time finds.
    assert predictor.backend.startswith("PyTorch" if "transformer" in family else "OpenVINO")
    np.testing.assert_allclose(
        predictor(PHOTO), expected, atol=0.05 if "bfloat" in predictor.backend else 1e-4
    )


def test_a_backbone_that_is_no_pyramid_gets_a_message():
    with pytest.raises(InputError, match="out_indices"):
        with_backbone(dict(type="ResNet", depth=18, base_channels=8, out_indices=[3]))
