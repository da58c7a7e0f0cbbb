"""Known values on real files. `docs/development.md` says what `CRACK_MM_DATA` must hold."""

import pytest

from tests.layouts import assert_same, targets
from tests.runs import read


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--tolerance 0 --grid 0 0.99 0.01", dict(ODS=0.820445, OIS=0.825473, cODS=0.839015)),
        ("--tolerance 0", dict(ODS=0.820345, OIS=0.824993, cODS=0.838881, AIU=0.379118)),
        ("--tolerance 2", dict(ODS=0.928632, OIS=0.933637, cODS=0.932859, AIU=0.379118)),
        ("--tolerance 0 --protocol two-sided", dict(ODS=0.820345)),
        ("--tolerance 2 --protocol two-sided", dict(ODS=0.928407)),
    ],
)
def test_known_scores(cli, real_data, flags, expected):
    folder = real_data / "scored-maps"
    cli("score", folder / "maps", folder / "labels", "--json", "r.json", *flags.split())
    assert {key: read("r.json")[key] for key in expected} == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "pairs", "pixels"),
    [("palette-masks", 4, 114_997), ("rgba-masks", 4, 10_490), ("colour-masks", 3, 39_900)],
)
def test_known_pixel_counts(cli, real_data, name, pairs, pixels):
    cli("check", real_data / "own-data" / name, "--json", "r.json")
    assert (read("r.json")["pairs"], read("r.json")["crack_pixels"]) == (pairs, pixels)


@pytest.mark.parametrize(("split", "size"), [("train", 71), ("test", 46)])
def test_both_cfd_layouts_agree(real_data, split, size):
    original = targets(real_data / "CFD", split, "CFD")
    assert len(original) == size
    assert_same(targets(real_data / "samples/CFD_fphbn", split, "CFD"), original)


def test_deepcracks_repeated_picture_is_found(cli, real_data):
    root = real_data / "DeepCrack-DB"
    cli("check", root, "--json", "r.json")
    report = read("r.json")
    assert [split["pairs"] for split in report["splits"].values()] == [300, 237]
    repeat = {"test": str(root / "test_img/11216.jpg"), "train": str(root / "train_img/11158.jpg")}
    assert repeat in report["repeats"]
