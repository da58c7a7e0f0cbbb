"""The general model's painter and its mixture of data."""

import cv2
import numpy as np
import pytest
from mmengine.registry import init_default_scope
from mmseg.registry import DATASETS

from crack_mm.datasets.transforms.scenes import PaintFractures, PaintMasonry
from crack_mm.datasets.transforms.tracing import LabelDarkCrack
from crack_mm.datasets.transforms.viewing import RandomView
from crack_mm.engine.config import load_config
from crack_mm.errors import InputError
from crack_mm.ops import CRACK, IGNORE
from crack_mm.ops.counts import dilate
from crack_mm.ops.thinning import thin
from crack_mm.synthetic.distractors import EVERY_KIND, paint_distractor
from crack_mm.synthetic.fractures import FractureStyle, paint_fracture
from crack_mm.synthetic.joints import course_along_joints
from crack_mm.synthetic.masonry import random_bond, stepped_course
from tests.layouts import pair, save
from tests.runs import REPO

SHAPE = (120, 160)


@pytest.fixture(autouse=True)
def seeded():
    init_default_scope("mmseg")
    np.random.seed(0)


def grey():
    return np.full((*SHAPE, 3), 128, np.float32)


def fractured(seed, **style):
    photo = grey()
    mask = paint_fracture(np.random.default_rng(seed), photo, FractureStyle(**style))
    return 128 - photo[..., 1], mask


@pytest.mark.parametrize("width", [0.8, 4, 30])
def test_the_label_lies_where_the_photo_darkened(width):
    for seed in range(20):
        darkness, mask = fractured(seed, width=(width, width), pale=0, filled=0)
        assert darkness[mask].mean() > 2 * abs(darkness[~mask].mean())
        assert not (darkness > 70)[~dilate(mask, 4)].any()


@pytest.mark.parametrize(("width", "marked"), [(0.8, 2.4), (8, 9), (20, 22)])
def test_labels_are_as_wide_as_the_crack_or_as_a_pen(width, marked):
    masks = [fractured(seed, width=(width, width), crazed=0)[1] for seed in range(15)]
    widths = [mask.sum() / (1.12 * thin(mask).sum()) for mask in masks]
    assert np.median(widths) == pytest.approx(marked, rel=0.3)


def test_crazing_closes_into_cells():
    def cells(crazed):
        masks = (fractured(seed, width=(1, 1), crazed=crazed)[1] for seed in range(10))
        return sum(cv2.connectedComponents((~m).view(np.uint8), None, 4)[0] - 2 for m in masks)

    assert cells(1) > 2 * cells(0)


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_every_look_alike_shows(kind):
    photos = [grey() for _ in range(6)]
    for seed, photo in enumerate(photos):
        paint_distractor(np.random.default_rng(seed), photo, [kind])
    assert np.isfinite(photos).all()
    assert np.abs(np.array(photos) - 128).max() > 5


def test_a_stepped_course_often_keeps_to_the_joints():
    on_joints = []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        bond = random_bond(rng, SHAPE)
        corners = cv2.perspectiveTransform(stepped_course(rng, SHAPE, bond)[None], bond.to_wall)[0]
        along, down = ((corners[::2] + corners[1::2]) / 2).T  # The middle of each row's crossing.
        shifts = bond.offsets[np.floor(down / bond.height).astype(int)]
        to_joint = np.abs((along + shifts + bond.length / 2) % bond.length - bond.length / 2)
        on_joints.append(np.median(to_joint[np.abs(down) < 200]) < bond.joint / 2)
    assert 0.35 < np.mean(on_joints) < 0.9  # The others split units.


def test_a_crack_follows_the_course_that_masonry_gave():
    marked = 0
    for _ in range(10):
        sample = dict(img=grey().astype(np.uint8), gt_seg_map=np.zeros(SHAPE, np.uint8))
        sample = PaintFractures(prob=1)(PaintMasonry(along_joints=1)(sample))
        course, reach = sample["crack_course"].astype(np.int32), 10 + 4 * int(sample["joint_width"])
        near = cv2.polylines(np.zeros(SHAPE, np.uint8), [course], False, 1, reach)
        assert near[sample["gt_seg_map"] == CRACK].all()
        marked += sample["gt_seg_map"].any()
    assert marked > 5


def test_joints_are_found_on_bricks_and_not_on_asphalt():
    rng = np.random.default_rng(0)
    rows, columns = np.indices(SHAPE)
    mortar = (rows % 20 < 4) | ((columns + rows // 20 * 20) % 40 < 4)
    wall = grey() + 80 * mortar[..., None].astype(np.float32)
    for _ in range(5):
        x, y = course_along_joints(rng, wall).astype(int).T
        assert dilate(mortar, 2)[y, x].mean() > 0.85
    asphalt = pair(0, SHAPE)[0].astype(np.float32)
    assert course_along_joints(rng, asphalt) is None


@pytest.mark.parametrize("zoom", [0.3, 1, 2.5])
def test_a_view_keeps_the_label_on_the_crack(zoom):
    target = np.zeros(SHAPE, np.uint8)
    target[:, 30:40] = CRACK
    photo = np.dstack([200 - 200 * target] * 3)
    for _ in range(8):
        view = RandomView(64, (zoom, zoom), on_crack=1)(dict(img=photo, gt_seg_map=target))
        assert view["img"].shape == (64, 64, 3)
        assert view["gt_seg_map"].any()
        assert ((view["img"][..., 0] < 100) != view["gt_seg_map"]).mean() < 0.05


def test_a_dark_crack_is_labelled_and_a_pit_is_not():
    photo = grey().astype(np.uint8)
    photo[20:26, 20:26] = 20
    assert (LabelDarkCrack()(dict(img=photo))["gt_seg_map"] == IGNORE).all()
    photo[70:78] = 20
    target = LabelDarkCrack()(dict(img=photo))["gt_seg_map"]
    assert (target[70:78] == CRACK).all()
    assert not target[:65].any()


def test_data_sets_are_drawn_by_their_shares():
    def part(share, size):
        steps = [dict(type="GenerateSurface", size=size)]
        return dict(type="GeneratedDataset", share=share, length=size, pipeline=steps)

    mixed = DATASETS.build(
        dict(type="MixedDataset", length=200, datasets=[part(3, 8), part(1, 16)])
    )
    sizes = [len(mixed[index]["img"]) for index in range(len(mixed))]
    assert sizes.count(8) == pytest.approx(150, abs=20)
    with pytest.raises(InputError, match="share"):
        DATASETS.build(dict(type="MixedDataset", length=1, datasets=[part(0, 8)]))


def test_the_recipe_draws_from_every_folder(tmp_path):
    settings = load_config(REPO / "configs/crack/general.py").train_dataloader.dataset
    with pytest.raises(InputError, match="--data-root"):
        DATASETS.build(settings)
    folders = [part for part in settings.datasets if "folder" in part]
    for seed, part in enumerate(folders):
        photo, mask = pair(seed, SHAPE)
        save(tmp_path / part.folder / "images" / "0.png", photo)
        if part.type == "CrackDataset":
            save(tmp_path / part.folder / "masks" / "0.png", mask)
        part.data_root = str(tmp_path)
    mixed = DATASETS.build(settings)
    assert len(mixed.metainfo["photos"]) == len(folders)
    for dataset in mixed.datasets * 3:
        sample = dataset[0]
        assert sample["inputs"].shape == (3, 256, 256)
        assert set(sample["data_samples"].gt_sem_seg.data.unique().tolist()) <= {0, CRACK, IGNORE}
