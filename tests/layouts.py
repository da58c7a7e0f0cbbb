"""Generated files in the layouts that data sets really come in."""

import json

import numpy as np
from PIL import Image
from scipy.io import savemat

from crack_mm.catalog.audit import Audit
from crack_mm.catalog.examples import Settings
from crack_mm.synthetic.pavement import cracked_pavement

SHAPE = (40, 56)


def pair(seed=0, shape=SHAPE):
    return cracked_pavement(np.random.default_rng(seed), shape)


def save(path, image, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(path, **options)
    return path


def save_json(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content, ensure_ascii=False), encoding=encoding)


def save_pairs(photos, masks, names, suffixes=(".jpg", ".png"), encode=None, seed=0):
    """Returns the boolean masks by name."""
    truth = {}
    for number, name in enumerate(names, seed):
        photo, truth[name] = pair(number)
        save(photos / f"{name}{suffixes[0]}", photo)
        save(masks / f"{name}{suffixes[1]}", (encode or white_on_black)(truth[name]))
    return truth


def white_on_black(mask):
    return mask.astype(np.uint8) * 255


def targets(root, split="train", benchmark=None, **settings):
    """The targets that training would get, by the photo's stem."""
    audit = Audit(root, benchmark, Settings(**settings))
    checked = audit.sound_split(split).checked
    return {c.example.photo.stem: audit.reader.target(c.example, c.shape) for c in checked}


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for name in expected:
        np.testing.assert_array_equal(found[name], expected[name], name)


def write_cfd(root):
    """Both layouts, with the unlabelled photos and the third segment value of the real one."""
    (root / "mat" / "groundTruth").mkdir(parents=True)
    names = [f"{number:03}" for number in range(1, 119)]
    truth = save_pairs(root / "png/cfd_image", root / "png/seg_gt", names, encode=lambda m: m)
    for number, name in enumerate([*names, "201", "301"]):
        save(root / "mat/image" / f"{name}.jpg", pair(number)[0])
    for name, mask in truth.items():
        segments = np.where(mask, 2, 1).astype(np.uint8)
        segments[:5][~mask[:5]] = 3
        savemat(
            root / "mat/groundTruth" / f"{name}.mat", {"groundTruth": {"Segmentation": segments}}
        )
    return truth


FOLDERS = {
    "DeepCrack-DB": [(f"{s}_img", f"{s}_lab", ".jpg", ".png") for s in ("train", "test")],
    "CrackTree260": [("CrackTree260", "gt", ".JPG", ".bmp")],
    "CrackLS315": [("CrackLS315", "CrackLS315_gt", ".jpg", ".bmp")],
    "CRKWH100": [("CRKWH100", "CRKWH100_gt", ".png", ".bmp")],
    "Stone331": [("Stone331", "Stone331_gt", ".jpg", ".bmp")],
    "CRACK500": [(f"{s}crop", f"{s}crop", ".jpg", ".png") for s in ("train", "val", "test")],
    "GAPs384": [("croppedimg", "croppedgt", ".jpg", ".png")],
    "Cracktree200": [("cracktree200rgb", "cracktree200_gt", ".jpg", ".png")],
}


def write_benchmark(root, name):
    """Two pairs in each split, unpacked one folder too deep. Returns the last split's masks."""
    root = root / f"{name}-master"
    for index, (photos, labels, *suffixes) in enumerate(FOLDERS[name]):
        truth = save_pairs(root / photos, root / labels, ["1", "2"], suffixes, seed=10 * index)
    if name == "Stone331":
        stone = np.zeros(SHAPE, np.uint8)
        stone[:, :30] = 255
        for stem in truth:
            path = root / "Stone331" / f"{stem}.jpg"
            save(path, Image.open(path).resize((2 * SHAPE[1], 2 * SHAPE[0])))
            save(root / "Stone331_mask" / f"{stem}.bmp", stone)
    return truth
