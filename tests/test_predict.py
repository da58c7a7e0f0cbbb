import os
import shutil
import signal
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from crack_mm import Predictor
from crack_mm.io import pillow_files
from crack_mm.ops.counts import dilate
from crack_mm.ops.thinning import thin
from crack_mm.survey.job import Job
from tests.layouts import pair, save, save_pairs
from tests.runs import TINY_SMALL, read
from tests.surveys import table
from tests.test_distributed import finish, port, start  # noqa: F401

PHOTO, MASK = pair(1, (96, 128))


def pixels(path):
    return np.asarray(Image.open(path))


def tree(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


def finds(found, truth):
    return (found & dilate(truth, 2)).sum() > 0.8 * found.sum() > 0.4 * truth.sum()


@pytest.fixture
def predict(cli):
    return lambda *flags, **expectation: cli(
        "predict", "--model=starter", "in", "--out", "out", *flags, **expectation
    )


def test_photos_become_masks_maps_overlays_millimetres_and_a_report(predict):
    save(Path("in/site/a.png"), PHOTO)
    assert "1 of 1 images have cracks" in predict("--save-maps", "--mm-per-px", 0.5)
    probability, mask = Predictor("starter")(PHOTO), pixels("out/masks/site/a.png")
    assert set(np.unique(mask)) == {0, 255}
    assert finds(mask > 0, MASK)
    assert abs(pixels("out/maps/site/a.png") / 255 - probability).max() < 0.01
    assert pixels("out/overlays/site/a.jpg").shape == PHOTO.shape
    assert {(row["image"], row["unit"]) for row in table()} == {("site/a.png", "mm")}
    area = sum(float(row["area"]) for row in table())
    assert area == pytest.approx(
        sum(float(r["length"]) * float(r["mean_width"]) for r in table()), 0.01
    )
    report = Path("out/report.html").read_text()
    for part in ('"preview":"previews/', "<svg", "starter", "0.5 mm a pixel"):
        assert part in report
    assert "http" not in report


def test_every_colour_mode_and_orientation_gives_the_upright_mask(predict):
    photo, grey = Image.fromarray(PHOTO), PHOTO[..., 1].astype(np.uint16)
    for mode, name in {
        "L": "l.png",
        "RGBA": "rgba.png",
        "CMYK": "cmyk.jpg",
        "RGB": "h.heic",
    }.items():
        pillow_files._register_heic(Path(name))
        save(Path("in", name), photo.convert(mode), quality=95)
    save(Path("in/16.png"), grey * 257)
    save(Path("in/12.tif"), grey * 16)
    for tag, turns in {3: 2, 6: 1}.items():
        (exif := Image.Exif())[274] = tag
        for suffix in ("jpg", "png", "tif"):
            options = dict(exif=exif) | (dict(quality=95) if suffix == "jpg" else {})
            save(Path(f"in/{tag}{suffix}.{suffix}"), np.rot90(PHOTO, turns), **options)
    predict()
    masks = list(Path("out/masks").iterdir())
    assert len(masks) == 12
    for path in masks:
        assert finds(pixels(path) > 0, MASK), path
        assert pixels(f"out/overlays/{path.stem}.jpg").shape == PHOTO.shape


def test_any_size_keeps_its_size_and_plain_grey_has_no_crack(predict):
    sizes = [(9, 7), (512, 341), (383, 544), (3648, 5472)]
    for size in sizes:
        save(Path(f"in/{size[0]}.jpg"), np.full(size, 128, np.uint8))
    assert "0 of 4 images" in predict()
    for size in sizes:
        assert pixels(f"out/masks/{size[0]}.png").shape == size
        assert not pixels(f"out/masks/{size[0]}.png").any()


def test_equal_names_stay_apart_and_odd_ones_stay_text(predict):
    for name in ("a/1.jpg", "b/1.jpg", "a/1.png", "<b>x.jpg", "=1+1.jpg", "é #%.JPG"):
        save(Path("in", name), PHOTO)
    for stray in ("Thumbs.db", "._x.jpg"):
        Path("in", stray).touch()
    predict()
    masks = {str(path) for path in tree("out/masks")}
    assert masks == {"a/1.jpg.png", "a/1.png.png", "b/1.png", "<b>x.png", "=1+1.png", "é #%.png"}
    assert {"'=1+1.jpg", "<b>x.jpg", "é #%.JPG"} < {row["image"] for row in table()}
    report = Path("out/report.html").read_text("utf-8")
    assert "<b>x.jpg" not in report
    assert "\\u003cb>x.jpg" in report


def test_bad_files_are_named_and_the_rest_are_done(predict, monkeypatch):
    good = save(Path("in/good.jpg"), PHOTO)
    Path("in/cut.jpg").write_bytes(good.read_bytes()[:900])
    Path("in/empty.png").touch()
    save(Path("in/huge.png"), np.zeros((300, 300), np.uint8))
    Path("in/phone.heic").write_bytes(b"\0\0\0\x18ftypheic")
    save(Path("in/web.avif"), PHOTO)
    monkeypatch.setattr(pillow_files.features, "check", lambda name: False)
    monkeypatch.setattr(pillow_files, "MAX_PIXELS", 50_000)
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    message = predict(fails=True)
    for part in ("cut.jpg", "empty.png", "megapixels", "`heic` extra", "build of Pillow"):
        assert part in message
        assert part in Path("out/report.html").read_text()
    assert list(tree("out/masks")) == [Path("good.png")]


class TestAgain:
    @pytest.fixture(autouse=True)
    def first_run(self, predict):
        save(Path("in/a.png"), PHOTO)
        save(Path("in/b.png"), PHOTO[::-1])
        predict()

    def test_a_new_scale_measures_again_without_predicting(self, predict, monkeypatch):
        before = table()
        monkeypatch.setattr(Job, "_save", None)
        predict("--mm-per-px", 2)
        lengths = [[float(row["length"]) for row in own] for own in (before, table())]
        assert lengths[1] == pytest.approx([2 * length for length in lengths[0]], rel=1e-4)

    @pytest.mark.parametrize("change", ["model", "threshold", "tta", "photo", "mask"])
    def test_what_has_changed_is_done_again_and_the_old_is_kept(
        self, predict, cli, trained, change
    ):
        old = tree("out/masks")
        flags = dict(model=["--model", trained], threshold=["--threshold", 0.9], tta=["--tta"])
        if change == "photo":
            save(Path("in/a.png"), PHOTO[:, ::-1])
        elif change == "mask":
            Path("out/masks/a.png").unlink()
        assert ("earlier_run_1" in predict(*flags.get(change, []))) == (change != "mask")
        cli("predict", "--model=starter", "in", "--out", "fresh", *flags.get(change, []))
        if change != "mask":
            assert Path("out/earlier_run_1/masks/a.png").read_bytes() == old[Path("a.png")]
            shutil.rmtree("out/earlier_run_1")
        assert tree("out") == tree("fresh")

    def test_a_mask_corrected_by_hand_is_kept_and_measured(self, predict):
        corrected = np.zeros((96, 128, 3), np.uint8)
        corrected[40:46, 10:110] = 255
        save(Path("out/masks/a.png"), corrected)
        predict()
        assert (pixels("out/masks/a.png") == corrected).all()
        assert [row["length"] for row in table() if row["image"] == "a.png"] == ["100.0"]
        assert Path("out/report.html").read_text().count("corrected by hand") == 1

    def test_inputs_are_never_overwritten_and_results_are_never_inputs(self, cli):
        assert "would go" in cli(
            "predict", "--model=starter", "out/masks", "--out", "out", fails=True
        )
        save(Path("data/masks/a.png"), MASK)
        assert "not written by" in cli(
            "predict", "--model=starter", "in", "--out", "data", fails=True
        )
        for _ in range(2):
            assert "of 2 images" in cli("predict", "--model=starter", "in", "--out", "in/results")


def test_a_killed_run_and_two_ranks_end_with_the_files_of_an_unbroken_one(cli, port):  # noqa: F811
    for number in range(60):
        save(Path(f"in/{number:02}.jpg"), np.roll(np.tile(PHOTO, (3, 3, 1)), 9 * number, axis=1))
    command = ["-m", "crack_mm", "predict", "--model=starter", "in", "--save-maps", "--out"]
    finish(start(sys.executable, *command, "unbroken"))
    process = start(sys.executable, *command, "killed")
    while not Path("killed/records/05.json").exists() and process.poll() is None:
        time.sleep(0.005)
    os.kill(process.pid, signal.SIGKILL)
    process.wait()
    assert not Path("killed/report.html").exists()
    first = Path("killed/masks/05.png").stat().st_mtime_ns
    finish(start(sys.executable, *command, "killed"))
    finish(start("torchrun", "--nproc_per_node=2", f"--master_port={port}", *command, "shared"))
    assert tree("killed") == tree("unbroken") == tree("shared")
    assert Path("killed/masks/05.png").stat().st_mtime_ns == first


def test_an_aift_checkpoint_predicts(predict, trained_aift):
    save(Path("in/a.png"), PHOTO)
    predict("--model", trained_aift)
    assert (pixels("out/masks/a.png") > 0).tolist() == (
        Predictor(trained_aift)(PHOTO) > 0.5
    ).tolist()


def test_a_model_trained_on_centre_lines_gives_widths_only_from_the_photo(cli, predict):
    save_pairs(Path("d/images"), Path("d/masks"), "ab", encode=thin)
    options = "train_cfg.max_epochs=1", "param_scheduler.0.eta_max=1e-6"
    cli(
        "train",
        TINY_SMALL,
        "--data-root=d",
        "--holdout=0",
        "--work-dir=w",
        "--cfg-options",
        *options,
    )
    save(Path("in/a.png"), PHOTO)
    predict("--model", "w/epoch_1.pth")
    assert {row["width_source"] for row in table()} == {"photo"}
    cli("measure", "out/masks", "--json", "r.json")
    assert {crack["mean_width"] for crack in read("r.json")["cracks"]} == {None}
