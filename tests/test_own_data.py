import unicodedata

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco_mask

from crack_mm.catalog.audit import Audit
from crack_mm.catalog.examples import Settings
from crack_mm.catalog.holdout import source_photo
from crack_mm.errors import InputError
from tests.layouts import SHAPE, assert_same, pair, save, save_json, save_pairs, targets

BOX = [[14, 10], [28, 10], [28, 20], [14, 20]]
IN_BOX = np.zeros(SHAPE, np.uint8)
IN_BOX[10:20, 14:28] = 1
WITH_OUTLINE = np.zeros(SHAPE, np.uint8)  # As LabelMe and Ultralytics draw it.
WITH_OUTLINE[10:21, 14:29] = 1


def photos(folder, *names):
    for seed, name in enumerate(names):
        save(folder / name, pair(seed)[0])


@pytest.mark.parametrize(
    ("photo_folder", "mask_folder", "ending"),
    [
        ("images", "masks", ".png"),
        ("train", "label", ".png"),
        ("Raw_images", "Masks", "_mask.png"),
        ("JPEGImages", "SegmentationClass", ".png"),
        ("seg_data/images", "seg_data/ground truth", ".JPG.png"),
        ("", "", "_gt.png"),
        ("", "", ".png"),
    ],
)
def test_awkward_names_pair_and_stray_files_are_passed_over(
    tmp_path, photo_folder, mask_folder, ending
):
    names = ["a b (1)", "[x].v2", "Straße é"]
    truth = save_pairs(tmp_path / photo_folder, tmp_path / mask_folder, names, (".JPG", ending))
    accented = tmp_path / mask_folder / f"{names[2]}{ending}"
    accented.rename(accented.with_name(unicodedata.normalize("NFD", accented.name)))
    for stray in ("Thumbs.db", "._a b (1).JPG", ".DS_Store", "README.txt"):
        (tmp_path / photo_folder / stray).write_bytes(b"\0")
    assert_same(targets(tmp_path), truth)


@pytest.mark.parametrize("layout", ["{split}/{kind}", "{kind}/{split}", "{split}_{kind}"])
def test_equal_names_in_two_splits_keep_their_own_masks(tmp_path, layout):
    truth = {
        split: save_pairs(
            *(tmp_path / layout.format(split=folder, kind=kind) for kind in ("images", "masks")),
            "1",
            seed=seed,
        )
        for seed, (split, folder) in enumerate({"train": "training", "val": "valid"}.items())
    }
    for split in truth:
        assert_same(targets(tmp_path, split), truth[split])


def test_folders_with_any_names_can_be_named(tmp_path):
    truth = save_pairs(tmp_path / "fotos", tmp_path / "risse", "ab")
    with pytest.raises(InputError, match="--images and --masks"):
        targets(tmp_path)
    assert_same(targets(tmp_path, images="fotos", labels="risse"), truth)
    assert_same(targets(tmp_path, labels="risse"), truth)


def test_every_fault_is_named_at_once(tmp_path):
    save_pairs(tmp_path / "images", tmp_path / "masks", "abcdefg")
    (tmp_path / "masks/a.png").unlink()
    (tmp_path / "images/b.jpg").unlink()
    save(tmp_path / "masks/c.png", np.zeros((20, 28), np.uint8))
    (tmp_path / "images/d.jpg").write_bytes((tmp_path / "images/d.jpg").read_bytes()[:-200])
    (tmp_path / "masks/e.png").write_bytes(b"")
    photos(tmp_path / "images", "f.png")
    with pytest.raises(InputError) as error:
        targets(tmp_path)
    for message in [
        "a.jpg has no label",
        "b.png has no photo",
        "c.png is 28x20, but",
        "d.jpg cannot be read",
        "e.png cannot be read",
        "f.jpg cannot be paired",
    ]:
        assert message in str(error.value)


def test_crack_free_photos_need_no_mask(tmp_path):
    save_pairs(tmp_path / "images", tmp_path / "masks", "a")
    photos(tmp_path / "images/Crack-free", "b.jpg")
    assert not targets(tmp_path)["b"].any()
    photos(tmp_path / "images", "c.jpg")
    assert not targets(tmp_path, unlabelled_is_crack_free=True)["c"].any()


def test_a_mask_belongs_to_the_photo_as_a_viewer_shows_it(tmp_path):
    photo, mask = pair()
    exif = Image.Exif()
    exif[274] = 6
    save(tmp_path / "images/a.jpg", np.rot90(photo), exif=exif)
    save(tmp_path / "masks/a.png", mask)
    assert_same(targets(tmp_path), {"a": mask})
    save(tmp_path / "masks/a.png", np.rot90(mask))
    with pytest.raises(InputError, match="EXIF orientation"):
        targets(tmp_path)


def labelme(path, *shapes, encoding="utf-8"):
    entries = [dict(label=name, shape_type=kind, points=points) for name, kind, points in shapes]
    size = dict(imageHeight=SHAPE[0], imageWidth=SHAPE[1])
    save_json(path, dict(shapes=entries, imagePath="..\\old\\b.jpg", **size), encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_labelme(tmp_path, encoding):
    photos(tmp_path, "a.jpg", "b.jpg")
    labelme(
        tmp_path / "a.json",
        ("Crack", "polygon", BOX),
        ("crack", "linestrip", [[0, 30], [20, 30], [55, 30]]),
        ("ignore", "rectangle", [[56, 5], [0, 0]]),
        ("Fläche", "circle", [[45, 15], [50, 15]]),
        encoding=encoding,
    )
    labelme(tmp_path / "b.json")
    expected = WITH_OUTLINE.copy()
    expected[26:36], expected[:6] = 1, 255
    assert_same(targets(tmp_path), {"a": expected, "b": 0 * expected})


@pytest.mark.parametrize("other", ["sealed crack", "carck", ""])
def test_classes_in_doubt_are_listed(tmp_path, other):
    photos(tmp_path, "a.jpg")
    labelme(tmp_path / "a.json", ("crack", "polygon", BOX), (other, "line", [[0, 0], [9, 9]]))
    with pytest.raises(InputError, match=f"'{other}'.*--crack NAME"):
        targets(tmp_path)
    assert_same(targets(tmp_path, crack="crack"), {"a": WITH_OUTLINE})


def coco(path, files, annotations):
    images = [dict(id=i, file_name=n, height=SHAPE[0], width=SHAPE[1]) for i, n in enumerate(files)]
    categories = [dict(id=i, name=n) for i, n in enumerate(["_background_", "road", "crack", ""])]
    entries = [dict(image_id=i, category_id=c, segmentation=s) for i, c, s in annotations]
    save_json(path, dict(images=images, categories=categories, annotations=entries))


def test_coco(tmp_path):
    photos(tmp_path / "JPEGImages", "a.jpg", "b.jpg", "c.jpg", "d.jpg")
    rle = coco_mask.encode(np.asfortranarray(IN_BOX))
    polygon, road = [np.ravel(BOX).tolist()], [[0, 0, 50, 0, 50, 30]]
    annotations = [(0, 2, polygon), (0, 1, road), (1, 2, rle | {"counts": rle["counts"].decode()})]
    coco(tmp_path / "annotations/train.json", [f"JPEGImages\\{n}.jpg" for n in "abc"], annotations)
    coco(tmp_path / "annotations/instances_val2017.json", ["d.jpg"], [(0, 2, polygon)])
    assert_same(targets(tmp_path), {"a": IN_BOX, "b": IN_BOX, "c": 0 * IN_BOX})
    assert_same(targets(tmp_path, "val"), {"d": IN_BOX})


def test_a_damaged_coco_file_is_named(tmp_path):
    photos(tmp_path, "a.jpg", "b.jpg")
    coco(tmp_path / "train.json", ["a.jpg"], [])
    (tmp_path / "val.json").write_text('{"images": [')
    with pytest.raises(InputError, match=r"val\.json cannot be read"):
        targets(tmp_path)


def yolo(root, text):
    photos(root / "train/images", "1.rf.a.jpg", "2.rf.b.jpg")
    (root / "train/labels").mkdir()
    (root / "data.yaml").write_text("names: [pothole, crack]")
    (root / "train/labels/1.rf.a.txt").write_text(text, encoding="utf-8", newline="")
    (root / "train/labels/2.rf.b.txt").touch()


def test_yolo(tmp_path):
    yolo(tmp_path, "\ufeff1 .25 .25 .5 .25 .5 .5 .25 .5\r\n\r\n0\t0 0 1 0 1 1 \r\n")
    assert_same(targets(tmp_path), {"1.rf.a": WITH_OUTLINE, "2.rf.b": 0 * IN_BOX})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 .5 .5 .2 .2", "not for detection"),
        ("1 14 10 28 10 28 20", "far outside"),
        ("1 0,25 0,25 0,5 0,25 0,5 0,5", "line 1"),
        ("7 0 0 1 0 1 1", "class 7 is not among"),
    ],
)
def test_yolo_that_outlines_nothing_is_refused(tmp_path, text, message):
    yolo(tmp_path, text)
    with pytest.raises(InputError, match=message):
        targets(tmp_path)


@pytest.mark.parametrize(
    ("crop", "photo"),
    [
        ("20160222_081011_641_361", "20160222_081011"),
        ("11116-1", "11116"),
        ("GOPR0107 (2)", "gopr0107"),
        ("10_jpg.rf.1be18132", "10"),
        ("bridge_tile_3_4", "bridge"),
        ("IMG_0042_r1_c2", "img_0042"),
        ("IMG_0042", "img_0042"),
    ],
)
def test_a_crop_is_traced_to_its_photo(crop, photo):
    assert source_photo(crop) == photo


def test_the_hold_out_is_seeded_and_keeps_crops_together(tmp_path):
    names = [f"IMG_{photo}_{crop}" for photo in range(10) for crop in range(3)]
    save_pairs(tmp_path / "images", tmp_path / "masks", names)

    def held(split="val", **settings):
        splits = Audit(tmp_path, None, Settings(holdout=0.2, **settings)).catalog.splits
        return sorted(example.photo.stem[4] for example in splits[split].examples)

    assert len(held()) == 6
    assert len(held("train")) == 24
    assert not set(held()) & set(held("train"))
    assert held() == held() != held(holdout_seed=1)


@pytest.mark.parametrize("layout", ["{photo}_{crop}_256", "{photo}/{crop}", "{photo}/tile_{crop}"])
def test_crops_of_named_photos_stay_together(tmp_path, layout):
    names = [layout.format(photo=p, crop=c) for p in ("pier", "deck", "wall") for c in range(4)]
    save_pairs(tmp_path / "images", tmp_path / "masks", names)
    val = Audit(tmp_path, None, Settings(holdout=0.2)).catalog.splits["val"].examples
    assert len(val) == 4
    assert len({str(example.photo.relative_to(tmp_path / "images"))[:4] for example in val}) == 1
