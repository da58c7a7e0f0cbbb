import numpy as np
from PIL import Image

from crack_mm.report.overlays import MISSED
from crack_mm.synthetic.pavement import write_data_set
from tests.layouts import save, save_pairs
from tests.runs import read


def test_it_counts_and_draws(cli, tmp_path):
    truth = save_pairs(tmp_path / "a", tmp_path / "b", "xyz")
    output = cli("check", "--images", "a", "--masks", "b", "--json", "r.json", "--sheet", "s.png")
    report = read("r.json")
    assert report["pairs"] == 3
    assert report["crack_pixels"] == sum(mask.sum() for mask in truth.values())
    assert "crack is 255" in output
    assert "56x40 (3)" in output
    assert (np.asarray(Image.open("s.png")) == MISSED).all(axis=2).any()


def test_it_finds_a_resized_copy_in_another_split_and_nothing_else(cli, tmp_path):
    write_data_set(tmp_path / "d", {"train": 12, "test": 12}, (192, 256))
    for kind, suffix in {"images": ".jpg", "masks": ".png"}.items():
        original = Image.open(tmp_path / f"d/train/{kind}/003{suffix}")
        method = Image.Resampling.NEAREST if kind == "masks" else Image.Resampling.BICUBIC
        save(tmp_path / f"d/test/{kind}/copy{suffix}", original.resize((200, 150), method))
    cli("check", "d", "--json", "r.json")
    assert read("r.json")["repeats"] == [
        {"test": "d/test/images/copy.jpg", "train": "d/train/images/003.jpg"}
    ]


def test_faults_fail_the_command_and_are_all_in_the_report(cli, tmp_path):
    save_pairs(tmp_path / "d/images", tmp_path / "d/masks", "wxyz")
    (tmp_path / "d/masks/x.png").unlink()
    (tmp_path / "d/images/y.jpg").write_bytes(b"")
    save(tmp_path / "d/masks/z.png", np.zeros((4, 4), np.uint8))
    cli("check", "d", "--json", "r.json", fails=True)
    report = read("r.json")
    assert [len(report[kind]) for kind in ("unpaired", "unreadable", "mismatched")] == [1, 1, 1]
    assert report["pairs"] == 1
