import copy

import pytest
import timm
import torch
from mmcv.cnn import fuse_conv_bn
from mmengine.model import convert_sync_batchnorm, revert_sync_batchnorm
from mmengine.structures import PixelData
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from safetensors.torch import save_file
from torch import nn

from crack_mm import precision
from crack_mm.engine.config import load_config
from crack_mm.errors import InputError
from crack_mm.models import BCEDiceLoss, MultiScaleTTA, TimmEncoder
from crack_mm.ops.patches import mirror_pad
from tests.runs import CONFIGS, TINY, build_model

pytestmark = pytest.mark.usefixtures("float32_cpu")


def batch(*shape, labelled=False):
    torch.manual_seed(1)
    images = list(torch.randint(0, 256, (2, 3, *shape), dtype=torch.uint8))
    samples = [SegDataSample(metainfo=dict(ori_shape=shape, img_shape=shape)) for _ in images]
    for sample in samples if labelled else []:
        sample.gt_sem_seg = PixelData(data=(torch.rand(1, *shape) < 0.1).long())
    return dict(inputs=images, data_samples=samples)


def losses_of(model, data):
    model.train()
    return model(**model.data_preprocessor(data, True), mode="loss")


@torch.no_grad()
def probabilities(model, *shape):
    data = batch(*shape)
    return torch.stack([sample.seg_logits.data for sample in model.test_step(data)])


def millions(*modules):
    return sum(p.numel() for module in modules for p in module.parameters()) / 1e6


@pytest.fixture
def model(trained):
    model = build_model()
    model.load_state_dict(torch.load(trained, weights_only=False)["state_dict"])
    return model


def test_b5_has_the_papers_size_and_every_parameter_learns():
    model = build_model(CONFIGS / "effb5_cfd.py")
    assert model.pyramid.channels == [1, 144, 240, 384, 1056, 2048]
    assert millions(model.backbone) == pytest.approx(28.34, abs=0.005)
    assert millions(model.decode_head, model.auxiliary_head) == pytest.approx(11.31, abs=0.005)
    losses = losses_of(model, batch(64, 64, labelled=True))
    assert len(losses) == 5
    sum(losses.values()).backward()
    assert [n for n, p in model.named_parameters() if p.grad is None or not p.grad.any()] == []


@pytest.mark.parametrize("name", ["efficientnet_b0.ra_in1k", "tf_efficientnet_b0.aa_in1k"])
def test_the_skips_are_timms_expansions_with_weights_from_a_file(name, tmp_path):
    reference = timm.create_model(name).eval()
    save_file(reference.state_dict(), tmp_path / "w.safetensors")
    seen = []
    for layer in [*(reference.blocks[i][0].bn1 for i in (1, 2, 3, 5)), reference.bn2]:
        layer.register_forward_hook(lambda _, __, output: seen.append(output))
    images = torch.randn(1, 3, 64, 96) * 50
    reference(images)
    encoder = TimmEncoder(name, pretrained=str(tmp_path / "w.safetensors")).eval()
    encoder.init_weights()
    torch.testing.assert_close(encoder(images), [images, *seen], atol=0, rtol=1e-5)


@pytest.mark.parametrize("pretrained", [True, "missing.safetensors"])
def test_weights_that_cannot_be_had_stop_the_run(pretrained):
    with pytest.raises(InputError, match=r"pretrained=FILE.*pretrained=False"):
        TimmEncoder("efficientnet_b1.ft_in1k", pretrained=pretrained).init_weights()


def test_sync_bn_and_folding_keep_the_activations(model):
    expected = probabilities(model, 64, 64)
    converted = revert_sync_batchnorm(convert_sync_batchnorm(copy.deepcopy(model)))
    converted.eval()
    torch.testing.assert_close(probabilities(converted, 64, 64), expected)
    folded = fuse_conv_bn(model)
    assert not any(isinstance(layer, nn.BatchNorm2d) for layer in folded.modules())
    torch.testing.assert_close(probabilities(folded, 64, 64), expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize(("bfloat16", "error"), [(False, 1e-4), (True, 0.05)])
def test_the_fast_path_gives_the_plain_answer(model, monkeypatch, bfloat16, error):
    monkeypatch.setattr(precision, "has_native_bfloat16", lambda _: bfloat16)
    plain = build_model(fast=False)
    plain.load_state_dict(model.state_dict())
    used = set()
    for network in (model, plain):
        hook = lambda _, __, output, fast=network.fast: used.add((fast, output.dtype))  # noqa: E731
        network.decode_head.levels[0].register_forward_hook(hook)
    fast = probabilities(model, 45, 70)
    assert (fast - probabilities(plain, 45, 70)).abs().quantile(0.99) < error
    assert used == {(True, torch.bfloat16 if bfloat16 else torch.float32), (False, torch.float32)}
    logits = model(torch.randn(1, 3, 32, 32))
    assert (logits != logits.bfloat16().float()).float().mean() > 0.9
    losses = [losses_of(network, batch(64, 64, labelled=True)) for network in (model, plain)]
    torch.testing.assert_close(*losses, atol=0, rtol=error)


@pytest.mark.parametrize("shape", [(7, 9), (1, 1), (341, 512)])
def test_any_size_comes_out_at_its_own_size(model, shape):
    assert probabilities(model, *shape).shape == (2, 1, *shape)


def test_padding_mirrors():
    padded = mirror_pad(torch.arange(3).view(1, 1, 1, 3), 8)
    assert padded[0, 0].tolist() == [[0, 1, 2, 2, 1, 0, 0, 1]] * 8


def test_heads_have_no_dropout_and_a_threshold_of_a_half():
    model = build_model()
    assert not any(isinstance(layer, nn.Dropout2d) for layer in model.modules())
    assert model.decode_head.threshold == 0.5


class TestLoss:
    torch.manual_seed(0)
    logits = torch.randn(2, 1, 8, 8)
    target = (torch.rand(2, 8, 8) < 0.2).long()

    def test_it_is_the_papers_formula_on_the_pixels_that_count(self):
        target = self.target.clone()
        target[0, :3] = 255
        p, y = self.logits[:, 0][target != 255].sigmoid(), target[target != 255].float()
        dice = 1 - (2 * (p * y).sum() + 1) / (p.sum() + y.sum() + 1)
        expected = nn.functional.binary_cross_entropy(p, y) + dice
        torch.testing.assert_close(BCEDiceLoss()(self.logits, target), expected)

    def test_per_image_it_is_the_mean_of_the_images_own_losses(self):
        alone = [BCEDiceLoss()(self.logits[i, None], self.target[i, None]) for i in (0, 1)]
        both = BCEDiceLoss(per_image=True)(self.logits, self.target)
        torch.testing.assert_close(both, sum(alone) / 2)

    def test_it_trains_towards_the_crack(self):
        right = (self.target[:, None] - 0.5) * 40
        assert BCEDiceLoss()(right, self.target) < 1e-4
        assert BCEDiceLoss()(-right, self.target) > 10

    def test_a_fully_ignored_batch_costs_nothing(self):
        logits = self.logits.clone().requires_grad_()
        loss = BCEDiceLoss()(logits, torch.full_like(self.target, 255))
        loss.backward()
        assert loss == 0
        assert not logits.grad.any()

    def test_two_channels_equal_their_difference(self):
        both = torch.cat([torch.ones_like(self.logits), self.logits + 1], 1)
        torch.testing.assert_close(*(BCEDiceLoss()(x, self.target) for x in (both, self.logits)))

    def test_it_never_reads_a_value_on_the_host(self):
        """Meta tensors have no values, so `.item()` and boolean indexing raise on them."""
        loss = BCEDiceLoss()(self.logits.bfloat16().to("meta"), self.target.to("meta"))
        assert loss.dtype == torch.float32


class TestTTA:
    def test_one_view_equals_plain_prediction(self, model):
        single = probabilities(MultiScaleTTA(model, [1.0]), 45, 70)
        torch.testing.assert_close(single, probabilities(model, 45, 70), atol=1e-5, rtol=0)

    def test_it_is_the_mean_of_its_views_in_any_order(self, model):
        scales = [0.6, 1.0, 1.4]
        mean = probabilities(MultiScaleTTA(model, scales), 45, 70)
        assert torch.equal(mean, probabilities(MultiScaleTTA(model, scales[::-1]), 45, 70))
        views = [probabilities(MultiScaleTTA(model, [scale]), 45, 70) for scale in scales]
        torch.testing.assert_close(mean, sum(views) / 3)
        assert not torch.allclose(views[0], views[1])

    def test_all_symmetries_make_the_answer_turn_with_the_image(self, model):
        tta, data = MultiScaleTTA(model, symmetries=range(8)), batch(40, 40)
        turned = batch(40, 40) | dict(inputs=[x.rot90(1, (1, 2)) for x in data["inputs"]])
        with torch.no_grad():
            first, second = (tta.test_step(d)[0].seg_logits.data for d in (data, turned))
        torch.testing.assert_close(first.rot90(1, (1, 2)), second)

    def test_it_takes_a_stock_pipelines_views(self, model):
        views = [batch(45, 70), batch(45, 70)]
        with torch.no_grad():
            merged = MultiScaleTTA(model).test_step({k: [v[k] for v in views] for k in views[0]})
        torch.testing.assert_close(merged[0].seg_logits.data, probabilities(model, 45, 70)[0])

    def test_a_top_level_preprocessor_does_not_replace_the_models(self):
        other = dict(type="SegDataPreProcessor", mean=[0] * 3, std=[1] * 3)
        config = dict(type="MultiScaleTTA", module=load_config(TINY).model, data_preprocessor=other)
        assert MODELS.build(config).module.data_preprocessor.mean[0] == 114.5


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_a_gpu_gives_the_cpus_answer_and_trains_without_synchronising(model):
    expected = probabilities(model, 64, 96)
    model.cuda()
    torch.testing.assert_close(probabilities(model, 64, 96).cpu(), expected, atol=0.1, rtol=0)
    data = model.train().data_preprocessor(batch(64, 64, labelled=True), True)
    torch.cuda.set_sync_debug_mode("error")
    try:
        loss = sum(model(**data, mode="loss").values())
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert loss.isfinite()
