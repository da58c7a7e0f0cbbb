"""A correction is a person's work, and outranks any prediction."""

import errno
import os
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from crack_mm.results.folder import ResultFolder
from tests.layouts import save
from tests.surveys import LENGTHS, SHAPE, lengths, paint, table, wall


@pytest.fixture(autouse=True)
def corrected(survey):
    for seed, name in enumerate(["deck/a.jpg", "deck/b.png", "pier/c.png"]):
        save(Path("in", name), wall(seed), quality=95)
    survey("in")
    paint("out/masks/deck/a.png", 77)


def shelved(name):
    return list(Path("out").glob(f"earlier_run_*/{name}"))


@pytest.mark.parametrize(
    ("arguments", "label"),
    [
        (["copy"], "deck/a.jpg"),
        (["in", "more"], "in/deck/a.jpg"),
        (["in/deck"], "a.jpg"),
        (["in/pier"], "deck/a.jpg"),
        (["in", "--model=bold"], "deck/a.jpg"),
        (["in/pier", "--model=bold"], "deck/a.jpg"),
        (["in", "--threshold=0.7"], "deck/a.jpg"),
        (["in", "--save-maps"], "deck/a.jpg"),
    ],
)
@pytest.mark.parametrize("keeps_records", [True, False])
def test_it_outlives_any_change_of_path_model_or_setting(survey, arguments, label, keeps_records):
    shutil.copytree("in", "copy", copy_function=shutil.copy)
    save(Path("more/d.png"), wall(9))
    if not keeps_records:
        shutil.rmtree("out/records")
    for _ in range(2):
        assert "1 have corrections" in survey(*arguments)
        assert lengths(label) == [77]
        assert [row["image"] for row in table("images") if row["corrected"] == "True"] == [label]
    survey("in")
    assert (lengths("deck/a.jpg"), lengths("deck/b.png")) == ([77], LENGTHS)


def test_a_photo_that_is_tagged_or_renamed_is_the_same_photo(survey):
    content = Path("in/deck/a.jpg").read_bytes()
    Path("in/deck/z.jpg").write_bytes(content[:2] + b"\xff\xfe\0\x06five" + content[2:])
    Path("in/deck/a.jpg").unlink()
    survey("in")
    assert (lengths("deck/z.jpg"), lengths("deck/a.jpg")) == ([77], [])


def test_another_photo_of_the_same_name_size_and_time_gets_its_own_result(survey):
    path = save(Path("in/d.bmp"), wall(5))
    survey("in")
    paint("out/masks/d.png", 50)
    survey("in")
    before = path.stat()
    save(path, wall(6))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert "gone or changed" in survey("in")
    assert (lengths("d.bmp"), lengths("d.bmp (earlier)")) == (LENGTHS, [50])


def test_a_photo_that_is_gone_keeps_its_figures_and_its_scale(survey):
    mask = np.zeros(SHAPE, np.uint8)
    mask[36:44, 20:220] = 255
    save(Path("out/masks/deck/a.png"), mask)
    survey("in", "--mm-per-px=0.5")
    before = table()[0]
    assert float(before["mean_width"]) == pytest.approx(2, abs=0.1)
    shutil.rmtree("in/deck")
    survey("in", "--mm-per-px=3", "--model=bold")
    assert [row for row in table() if row["image"] == "deck/a.jpg"] == [before]


def test_removing_their_file_drops_corrections_and_shelves_the_mask(survey):
    survey("in")
    shutil.rmtree("out/corrections")
    survey("in")
    assert lengths("deck/a.jpg") == LENGTHS
    assert np.asarray(Image.open(shelved("masks/deck/a.png")[0]))[132, 20].all()


def test_another_survey_and_a_changed_table_are_set_aside(survey):
    earlier = Path("out/cracks.csv").read_bytes()
    save(Path("other/x.png"), wall(7))
    survey("other")
    assert [path.read_bytes() for path in shelved("cracks.csv")] == [earlier]
    Path("out/images.csv").write_text("my notes")
    survey("other")
    assert "my notes" in [path.read_text("utf-8") for path in shelved("images.csv")]


def test_a_second_run_at_the_same_time_is_refused(survey, cli):
    with ResultFolder(Path("out")).owned():
        assert "Another `crack-mm" in survey("in", "--model=bold", fails=True)
        assert "Another `crack-mm" in cli("review", "out", fails=True)
    assert not shelved("*")


@pytest.mark.parametrize("colour", [(255, 0, 0), (0, 0, 255), (200, 200, 200)])
@pytest.mark.parametrize(("thickness", "blur"), [(1, 0.01), (7, 2)])
def test_a_thin_or_soft_coloured_stroke_is_measured(survey, colour, thickness, blur):
    stroke = cv2.line(np.zeros((*SHAPE, 3), np.uint8), (30, 140), (130, 140), colour, thickness)
    mask = np.asarray(Image.open("out/masks/deck/b.png").convert("RGB"))
    save(Path("out/masks/deck/b.png"), mask | cv2.GaussianBlur(stroke, (0, 0), blur))
    survey("in")
    assert lengths("deck/b.png") == pytest.approx([*LENGTHS, 103], abs=4)


@pytest.mark.parametrize("fault", ["too dark", "no longer the size"])
def test_a_mask_in_doubt_is_refused_by_name_and_never_replaced(survey, fault):
    path = Path("out/masks/deck/b.png")
    paint(path, 90, colour=70) if fault == "too dark" else save(path, np.zeros((9, 9), np.uint8))
    content = path.read_bytes()
    for flags in ([], ["--model=bold"]):
        message = survey("in", *flags, fails=True)
        assert fault in message
        assert "b.png" in message
        assert path.read_bytes() == content


def test_a_mask_saved_under_another_name_is_named(survey):
    save(Path("out/masks/deck/b.jpg"), wall())
    assert "masks/deck/b.jpg is not measured" in survey("in")


@pytest.mark.parametrize("content", ["", "{", "[]", '{"photo": 5}', "[" * 100_000])
def test_damaged_files_are_made_again_or_named_with_the_fix(survey, content):
    survey("in")
    for path in [*Path("out/records").rglob("*.json"), *Path("out/predictions").iterdir()][::2]:
        path.write_text(content)
    survey("in")
    assert lengths("deck/a.jpg") == [77]
    assert lengths("deck/b.png") == lengths("pier/c.png") == LENGTHS
    for path in (next(Path("out/corrections").iterdir()), Path("out/crack_mm_run.json")):
        path.write_text(
            content.replace("photo", "format").replace('"format": 5', '"edits": 5') + "x"
        )
        message = survey("in", fails=True)
        assert path.name in message
        assert "Restore it" in message


def test_a_full_disk_and_a_file_as_out_get_their_fix(survey, cli, monkeypatch):
    assert "Name a folder" in cli("predict", "in", "--out=in/deck/a.jpg", fails=True)

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert "Free some space" in survey("in", fails=True)
    survey("in")
    assert lengths("deck/a.jpg") == [77]


def test_excel_shows_accents(survey):
    save(Path("in/Brücke.png"), wall(8))
    survey("in")
    for name in ("cracks.csv", "images.csv"):
        assert Path("out", name).read_bytes().startswith(b"\xef\xbb\xbfimage,")
    assert lengths("Brücke.png") == LENGTHS


def test_results_are_no_training_data_and_no_place_for_a_tests_maps(cli, trained, own_data):
    assert "no photo is marked as checked" in cli("check", "out", fails=True)
    shutil.copytree(own_data, "data")
    before = cli("check", "data")
    shutil.copytree("out", "data/train/results")
    assert cli("check", "data") == before
    painted = Path("out/masks/deck/a.png").read_bytes()
    config = Path(__file__).with_name("tiny.py")
    assert "results" in cli("test", config, trained, "--data-root=data", "--out=out", fails=True)
    assert Path("out/masks/deck/a.png").read_bytes() == painted
