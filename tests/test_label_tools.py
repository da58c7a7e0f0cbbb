"""Labels as LabelMe, CVAT, Ultralytics and Roboflow export them."""

import json
import random
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from crack_mm.datasets.crack import CrackFreeDataset
from crack_mm.errors import InputError
from crack_mm.ops import IGNORE
from tests.fuzzing import mutated
from tests.layouts import SHAPE, assert_same, pair, save, save_json, save_pairs, targets
from tests.runs import TINY

HAIRLINE = [[5, 5], [50, 30], [50, 31], [5, 6]]
SIZE = dict(imageHeight=SHAPE[0], imageWidth=SHAPE[1])


@pytest.fixture
def root(tmp_path):
    save(tmp_path / "data/images/a.jpg", pair()[0])
    return tmp_path / "data"


def labelme(*shapes):
    listed = [dict(label=name, points=points, shape_type=kind) for name, kind, points in shapes]
    return dict(SIZE, shapes=listed)


def coco(segmentation, categories=("crack",)):
    return dict(
        images=[dict(id=1, file_name="a.jpg", height=SHAPE[0], width=SHAPE[1])],
        categories=[
            dict(id=n, name=name, supercategory=categories[0]) for n, name in enumerate(categories)
        ],
        annotations=[dict(image_id=1, category_id=len(categories) - 1, segmentation=segmentation)],
    )


def write_yolo(root, *lines):
    (root / "labels").mkdir(exist_ok=True)
    (root / "labels/a.txt").write_text("\n".join(lines))


def test_a_hairline_polygon_is_drawn_as_its_tool_draws_it(root):
    shares = (np.array(HAIRLINE) / SHAPE[::-1]).ravel()
    write_yolo(root, "0 " + " ".join(f"{share:.6f}" for share in shares))
    expected = cv2.fillPoly(np.zeros(SHAPE, np.uint8), [np.array(HAIRLINE)], 1)
    assert_same(targets(root), dict(a=expected))
    (root / "labels/a.txt").unlink()
    save_json(root / "a.json", labelme(("crack", "polygon", HAIRLINE)))
    canvas = Image.new("L", SHAPE[::-1])
    ImageDraw.Draw(canvas).polygon(list(map(tuple, HAIRLINE)), 1, 1)
    assert_same(targets(root), dict(a=np.asarray(canvas)))


def test_labelmes_reserved_labels_cover_what_was_drawn_before(root):
    def band(left, right):
        return [[left, 0], [right, 0], [right, 39], [left, 39]]

    shapes = [("crack", 0, 30), ("_background_", 10, 20), ("__ignore__", 25, 40)]
    save_json(root / "a.json", labelme(*((name, "polygon", band(*x)) for name, *x in shapes)))
    assert targets(root)["a"][5, [5, 15, 22, 28, 50]].tolist() == [1, 0, 1, IGNORE, 0]


@pytest.mark.parametrize("tool", ["LabelMe", "COCO", "YOLO"])
def test_a_box_is_refused_in_every_format(root, tool):
    if tool == "YOLO":
        write_yolo(root, "0 0.5 0.5 0.2 0.2")
    else:
        box = labelme(("crack", "rectangle", [[1, 1], [9, 9]])) if tool == "LabelMe" else coco([])
        save_json(root / "a.json", box)
    with pytest.raises(InputError, match="has a box"):
        targets(root)


def test_a_voc_export_loads_with_its_side_folders(tmp_path):
    def red(mask):
        return np.uint8(mask[..., None] * (128, 0, 0))

    truth = save_pairs(tmp_path / "JPEGImages", tmp_path / "SegmentationClass", "ab", encode=red)
    for side in ("SegmentationObject", "SegmentationClassVisualization"):
        save(tmp_path / side / "a.png", pair(5)[0])
    (tmp_path / "labelmap.txt").write_text("# label:rgb\nbackground:0,0,0::\ncrack:128,0,0::\n")
    assert_same(targets(tmp_path), truth)


def test_roboflows_unused_parent_class_is_not_taken(root):
    save_json(root / "a.json", coco([[5, 5, 30, 5, 30, 15, 5, 15]], ["cracks", "fissure"]))
    assert targets(root)["a"].sum() == 250


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [("annotations.xml", "<annotations>", "COCO 1.0"), ("via.json", '{"_via_x": 1}', "VIA")],
)
def test_a_format_that_is_not_read_is_named(root, name, content, advice):
    (root / name).write_text(content)
    with pytest.raises(InputError, match=f"{name}.*{advice}"):
        targets(root)


@pytest.mark.parametrize("fault", ["No training label", "b.png"])
def test_check_and_train_give_one_verdict(cli, fault):
    encode = np.zeros_like if fault == "No training label" else None
    save_pairs(Path("d/images"), Path("d/masks"), "abc", encode=encode)
    if not encode:
        save(
            Path("d/masks/b.png"), np.full(SHAPE, 128, np.uint8) * (np.arange(56) < 9).astype("u1")
        )
    assert fault in cli("train", TINY, "--data-root=d", "--holdout=0", fails=True)
    assert cli("check", "d", fails=True)


def test_folders_that_flags_name_lie_below_the_data_root(cli):
    save_pairs(Path("d/fotos"), Path("d/risse"), "ab")
    assert "2 pairs" in cli("check", "d", "--images=fotos", "--masks=risse")


def test_every_photo_of_a_crack_free_folder_trains(tmp_path):
    for seed, name in enumerate(["deck/a.jpg", "seg_01/a.jpg", "load test 3/b.jpg"]):
        save(tmp_path / name, pair(seed)[0])
    assert len(CrackFreeDataset(str(tmp_path))) == 3


class TestUnclearMasks:
    def test_half_crack_needs_its_value(self, cli):
        save(Path("m.png"), np.tile(np.arange(100) < 55, (60, 1)))
        assert "--crack" in cli("measure", "m.png", fails=True)
        assert "crack is 255" in cli("measure", "m.png", "--crack=255")

    def test_an_inverted_one_among_others_is_named(self, cli):
        for seed, name in enumerate("abcd"):
            save(Path(f"m/{name}.png"), pair(seed)[1] != (name == "c"))
        assert "c.png" in cli("measure", "m", fails=True)

    def test_a_photo_or_probabilities_are_refused(self, cli):
        photo, mask = pair(0, (96, 128))
        probability = (
            cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 2) * 0.9 + photo[..., 0] / 2550
        )
        save(Path("photo.jpg"), photo)
        save(Path("map.png"), np.uint8(255 * probability))
        save(Path("map.tif"), probability.astype(np.float32))
        for name in ("photo.jpg", "map.png", "map.tif"):
            assert "is not a mask" in cli("measure", name, fails=True)


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(coco(dict(size=SHAPE, counts=[5, 10**12]))),
        json.dumps(labelme() | dict(imageHeight=float("inf"))),
        json.dumps(labelme() | dict(imageHeight=10**6, imageWidth=10**6)),
        '{"shapes": ' + "[" * 100_000,
    ],
    ids=["runs", "infinite", "vast", "nested"],
)
def test_a_malformed_annotation_is_named(root, content):
    (root / "a.json").write_text(content)
    with pytest.raises(InputError, match=r"a\.json"):
        targets(root)


def test_an_outline_without_points_marks_nothing(root):
    save_json(root / "a.json", coco([[5, 5, 30, 5, 30, 15]]))
    expected = targets(root)
    save_json(root / "a.json", coco([[5, 5, 30, 5, 30, 15], [[]]]))
    assert (targets(root)["a"] == expected["a"]).all()


def fuzz_annotations(root, rng):
    shapes = [("crack", kind, HAIRLINE[:2]) for kind in ("line", "circle", "point", "polygon")]
    runs = [dict(size=list(SHAPE), counts=counts) for counts in ([5, 9, 2226], "59bU2")]
    samples = [labelme(*shapes), coco([[5, 5, 30, 5, 30, 15]]), *map(coco, runs), None]
    for path in [*root.glob("*.*"), *root.glob("labels/*")]:
        path.unlink()
    if sample := rng.choice(samples):
        (root / "a.json").write_text(json.dumps(mutated(sample, rng)))
    else:
        write_yolo(root, " ".join(map(str, mutated([0, 0.1, 0.1, 0.5, 0.1, 0.5, 0.5], rng))))
        names = dict(names=["crack"])
        (root / "data.yaml").write_text(json.dumps(rng.choice([names, mutated(names, rng)])))
    with suppress(InputError):
        return targets(root)["a"].shape
    return None


@pytest.mark.filterwarnings("error")
def test_any_annotation_gives_a_target_or_a_named_error(root):
    rng = random.Random(0)
    assert {fuzz_annotations(root, rng) for _ in range(400)} == {SHAPE, None}
