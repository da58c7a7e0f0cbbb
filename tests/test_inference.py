"""The one pipeline: tiles and views, for every caller and every kind of model."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from mmengine.model import ImgDataPreprocessor
from torch.nn import functional as F

from crack_mm import Predictor
from crack_mm.engine.config import data_set_config
from crack_mm.inference.card import ModelCard
from crack_mm.inference.pipeline import Pipeline
from crack_mm.io.maps import read_map
from crack_mm.ops.patches import mirror_pad
from crack_mm.ops.views import resize_smoothly
from tests.layouts import pair
from tests.runs import TINY_SMALL, child, read

STOCK_MODEL = """
load_from = None
model = dict(
    _delete_=True,
    type="EncoderDecoder",
    data_preprocessor=_base_.model.data_preprocessor,
    backbone=dict(type="ResNet", depth=18, stem_channels=4, base_channels=4),
    decode_head=dict(type="FCNHead", in_channels=4, in_index=0, channels=4, num_classes=2),
)
"""
TILES = "model.test_cfg.mode=slide model.test_cfg.crop_size=(32,48) model.test_cfg.stride=(20,40)"


class RedChannel:
    """A back end whose answer is the image itself."""

    name = "red"

    def __init__(self):
        self.shapes = []

    def run(self, images, many):
        for image in images:
            self.shapes.append(image.shape[:2])
            yield image[..., 0] / np.float32(255)


def test_tiles_and_symmetries_blend_back_into_the_image_and_stay_within_their_size():
    card = ModelCard(tile=(64, 96), overlap=(16, 16), scales=[1], symmetries=[0, 3, 6])
    photos = list(np.random.default_rng(0).integers(0, 256, (2, 150, 97, 3), np.uint8))
    pipeline = Pipeline(RedChannel(), card, tta=True)
    np.testing.assert_allclose(
        list(pipeline.maps(photos)), np.array(photos)[..., 0] / 255, atol=1e-6
    )
    assert pipeline.backend.shapes == [(61, 57), (57, 61), (61, 57)] * 12
    strips = np.concatenate(list(pipeline.bands((150, 97), photos[0].__getitem__)))
    np.testing.assert_array_equal(strips, next(pipeline.maps(photos)))


def test_deepcracks_views_are_the_papers_sizes_also_in_portrait():
    card = replace(ModelCard(), scales=data_set_config("deepcrack").tta_model.scales)
    pipeline = Pipeline(RedChannel(), card, tta=True)
    list(pipeline.maps([np.zeros((544, 384, 3)), np.zeros((384, 544, 3))]))
    sizes = [(288, 192), (416, 288), (544, 384), (672, 480), (832, 576)]
    assert pipeline.backend.shapes == sizes + [size[::-1] for size in sizes]


@pytest.mark.parametrize("shape", [(20, 31), (70, 99), (20, 99)])
def test_resizing_is_torchs_antialiased_bilinear(shape):
    image = pair()[0].astype(np.float32)
    batch = torch.tensor(image).permute(2, 0, 1)[None]
    expected = F.interpolate(batch, shape, mode="bilinear", antialias=True)[0].permute(1, 2, 0)
    np.testing.assert_allclose(resize_smoothly(image, shape), expected, atol=0.01)


@pytest.mark.parametrize("text", ["", STOCK_MODEL], ids=["ours", "stock"])
def test_validation_test_and_predict_agree_on_a_tiled_image(cli, own_data, tmp_path, text):
    config = child(tmp_path, str(TINY_SMALL), text)
    flags = ["--data-root", own_data, "--work-dir=w", "--cfg-options", *TILES.split()]
    log = cli("train", config, *flags)
    cli("test", config, "w/epoch_2.pth", "--tta", "--out=tested", *flags)
    photos = own_data / "test/images"
    cli(
        "predict",
        "--model=starter",
        photos,
        "--model=w/epoch_2.pth",
        "--tta",
        "--save-maps",
        "--out=predicted",
    )
    for path in Path("tested").glob("maps/*.png"):
        tested = read_map(path)
        np.testing.assert_array_equal(tested, read_map("predicted" / path.relative_to("tested")))
    assert np.ptp(read_map(Path("tested/maps/000.png"))) > 0
    on_val = ["--backend=torch", "--json=r.json", *flags, "test_dataloader.dataset.split=val"]
    cli("test", config, "w/epoch_2.pth", *on_val)
    validated = float(log.split(" AIU: ")[1].split()[0])
    assert read("r.json")["AIU"] == pytest.approx(validated, abs=0.002)


class CoarsePatches(torch.nn.Module):
    """Works on 14 px patches of the image at half its size, beside a branch at full size."""

    takes_any_size = True

    def __init__(self):
        super().__init__()
        self.data_preprocessor = ImgDataPreprocessor(mean=[114] * 3, std=[57] * 3)
        self.patches, self.decode_head = torch.nn.Conv2d(3, 1, 14, 14), torch.nn.Conv2d(3, 1, 1)
        self.decode_head.threshold = 0.5

    def forward(self, images, mode):
        padded = mirror_pad(images, 28)
        coarse = F.interpolate(self.patches(F.avg_pool2d(padded, 2)), scale_factor=28)
        return (coarse + self.decode_head(padded))[..., : images.shape[2], : images.shape[3]]


def test_a_network_of_14_px_patches_needs_nothing_of_the_pipeline():
    torch.manual_seed(0)
    photo, model = pair(0, (45, 70))[0], CoarsePatches()
    fast, plain = (Predictor(model, "cpu", tta=True, fast=fast) for fast in (True, False))
    assert fast.backend.startswith("OpenVINO")
    np.testing.assert_allclose(fast(photo), plain(photo), atol=0.02)


def test_zooms_go_by_the_photos_size_and_a_turned_photo_is_shown_the_same_views():
    class Recorder(RedChannel):
        def run(self, images, many):
            self.shown = list(images)
            return super().run(self.shown, many)

    pipeline = Pipeline(Recorder(), ModelCard(zooms=[(0.01, [1, 2]), (1, [0.5])]))
    photo = pair(0, (45, 70))[0]
    np.testing.assert_allclose(next(pipeline.maps([photo])), photo[..., 0] / 255, atol=0.1)
    upright = pipeline.backend.shown
    assert [sorted(view.shape[:2]) for view in upright] == [[45, 70], [90, 140]]
    for turns in (1, 2, 3):
        next(pipeline.maps([np.rot90(photo, turns)]))
        for view, expected in zip(pipeline.backend.shown, upright, strict=True):
            np.testing.assert_allclose(view, expected, atol=0.01)
    next(pipeline.maps([np.zeros((200, 200, 3), np.uint8)]))
    assert [view.shape[:2] for view in pipeline.backend.shown] == [(100, 100)]
