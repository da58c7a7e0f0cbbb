"""Widths from the photo, at each photo's own scale."""

import shutil
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
from pypdf import PdfReader

import crack_mm
from crack_mm.errors import InputError
from crack_mm.io.photos import as_photo
from crack_mm.io.scale_table import read_scales
from crack_mm.measurement.markers import find_markers
from crack_mm.measurement.scale import Scale
from crack_mm.ops import bitmask
from tests.layouts import pair, save
from tests.runs import read
from tests.scenes import marked_wall, painted_crack
from tests.surveys import LENGTHS, lengths, table, wall
from tests.test_geotiff import UTM, write


def measured(width, seed=0, darkness=None, mask_width=None, **settings):
    rng = np.random.default_rng(seed)
    photo, mask = painted_crack(width, rng, None, darkness, mask_width)
    return crack_mm.measure(mask, photo, **settings)[0]


@pytest.mark.parametrize("width", [0.3, 0.6, 1.1, 2.1, 3, 4.5, 8, 20, 60])
def test_a_width_is_within_a_quarter_pixel_or_8_percent(width):
    for seed in range(6):
        crack = measured(width, seed)
        assert crack.mean_width == pytest.approx(width, abs=0.25, rel=0.08)
        assert abs(crack.mean_width - width) <= crack.width_uncertainty
        assert (crack.unresolved, crack.width_source) == (False, "photo")


@pytest.mark.parametrize(("width", "mask_width"), [(1, 1.5), (1, 25), (9, 1.5), (50, 3), (40, 20)])
def test_the_masks_own_width_does_not_matter(width, mask_width):
    assert measured(width, mask_width=mask_width).mean_width == pytest.approx(width, 0.08, 0.25)


@pytest.mark.parametrize("millimetres", [0.11, 0.16, 0.21])
def test_hairlines_are_within_the_limit_that_they_are_within(millimetres):
    for seed in range(4):
        crack = measured(10 * millimetres, seed, mm_per_px=0.1, width_classes=[0.3])
        assert crack.mean_width == pytest.approx(millimetres, abs=0.03)
        assert crack.width_class == "under 0.3"


@pytest.mark.parametrize(
    ("width", "darkness", "limit"), [(2, 0.9, 2.1), (5, 0.15, 9), (3, -0.3, 9), (3, 1e-6, 9)]
)
def test_a_near_limit_or_a_pale_crack_cannot_be_told(width, darkness, limit):
    assert measured(width, darkness=darkness, width_classes=[limit]).width_class == "cannot tell"


def test_the_widest_place_is_a_stretch_and_no_pore():
    photo, mask = np.full((80, 500), 160, np.uint8), np.zeros((80, 500), bool)
    photo[39:41, 10:490] = photo[38:43, 300:370] = 16
    mask[37:43, 10:490] = True
    cv2.circle(photo, (100, 40), 7, 16, -1)
    (crack,) = crack_mm.measure(mask, cv2.GaussianBlur(photo, (0, 0), 0.7))
    assert crack.max_width == pytest.approx(5, abs=0.3)
    assert 300 < crack.widest_x < 370


def test_strips_give_the_same_widths(monkeypatch):
    photo, mask = (
        np.concatenate([part] * 4) for part in painted_crack(3, np.random.default_rng(0))
    )
    whole = crack_mm.measure(mask, photo)
    monkeypatch.setattr(bitmask, "BAND_PIXELS", 1)
    widths = [crack.mean_width for crack in crack_mm.measure(mask, photo)]
    assert widths == pytest.approx([crack.mean_width for crack in whole], abs=0.02)


def test_a_scale_that_is_too_coarse_is_said_with_the_one_that_would_do(survey):
    save(Path("in/a.png"), wall())
    assert "0.1 mm a pixel or finer" in survey("in", "--mm-per-px=1", "--width-classes=0.2,0.3")
    report = Path("out/report.html").read_text("utf-8")
    assert "cannot tell" in report.split(">under 0.2<")[1].split("</tr>")[0]


@pytest.mark.parametrize("degrees", [0, 20, 35])
def test_a_marker_gives_the_scale_and_the_perspective(degrees):
    for seed in range(2):
        photo, mask, length = marked_wall(degrees, np.random.default_rng(seed))
        (crack,) = crack_mm.measure(mask, photo, marker_mm=50)
        assert crack.length == pytest.approx(length, rel=0.015)
        assert crack.mean_width == pytest.approx(1.7, abs=0.25)
    scale = Scale.of_marker(find_markers(photo)[0], 50)
    errors = scale.relative_error(complex(*scale.marker[:2]) + np.array([0, 400, 900]))
    assert errors.tolist() == sorted(errors) and errors[-1] > 2 * errors[0]


def test_each_photo_has_its_own_scale_and_a_marker_is_no_crack(survey):
    photo, _, length = marked_wall(20, np.random.default_rng(0))
    save(Path("in/marked.png"), photo)
    write("in/placed.tif", wall(1), **UTM)
    for seed, name in enumerate(["listed.png", "plain.png"], 2):
        save(Path("in", name), wall(seed))
    Path("scales.csv").write_text("image,mm_per_px\nlisted.png,0.5\nplaced.tif,9\nmarked.png,9\n")
    flags = "--scales=scales.csv", "--marker-mm=50", "--width-classes=1"
    assert "show no marker" in survey("in", *flags, "--mm-per-px=3")
    sources = [row["scale_source"] for row in table("images")]
    assert sources == ["table", "marker", "georeferencing", "flag"]
    found = [lengths(name)[0] for name in ("listed.png", "placed.tif", "plain.png")]
    assert found == [100, 400, 600]
    assert lengths("marked.png") == [pytest.approx(length, rel=0.02)]
    survey("in", *flags)
    assert lengths("plain.png") == LENGTHS
    assert {row["width_class"] for row in table() if row["unit"] == "px"} == {""}


def test_the_general_model_passes_over_a_marker_and_a_ruler(encoder):
    photo = marked_wall(0, np.random.default_rng(0))[0][250:650, 300:900].copy()
    photo[320:380, 40:560] = 235
    for count, x in enumerate(range(50, 550, 6)):
        photo[320 : 350 if count % 5 == 0 else 335, x] = 20
    assert crack_mm.Predictor().find(photo).cracks == []


def test_a_printed_marker_has_its_true_size(cli):
    cli("marker", "m.pdf", "--marker-mm=80")
    assert "80 mm" in PdfReader("m.pdf").pages[0].extract_text()
    if not shutil.which("pdftoppm"):
        pytest.skip("pdftoppm is not installed")
    subprocess.run(["pdftoppm", "-r", "127", "-png", "-singlefile", "m.pdf", "m"], check=True)
    (corners,) = find_markers(as_photo("m.png").read()[0])
    assert Scale.of_marker(corners, 80).pixel == pytest.approx((0.2, 0.2), rel=0.005)


PHOTOS = [Path("/s/Brücke 1.jpg"), Path("/s/deck/2.jpg"), Path("/s/pier/2.jpg")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "image,mm_per_px\nBrücke 1.jpg,0.25\ndeck/2.jpg,1.5\n",
        "image,mm_per_px\nBrücke\xa01.jpg,0.25\ndeck/2.jpg,1.5\xa0mm\n",
        "Scales\r\n\r\nnote;Image ;MM per px\r\nx;brücke 1.JPG;0,25\r\n;;\r\n;deck\\2.jpg;1,5\r\n",
        "image\tmm_per_px\nBrücke 1\t0.25 mm\nC:\\survey\\deck\\2.jpg\t1.5x1.5\npier/2.jpg\t\n",
    ],
)
def test_a_table_of_scales_is_read_as_spreadsheets_save_it(tmp_path, text, encoding):
    (tmp_path / "s.csv").write_bytes(text.encode(encoding))
    expected = {PHOTOS[0]: (0.25, 0.25), PHOTOS[1]: (1.5, 1.5)}
    assert read_scales(tmp_path / "s.csv", PHOTOS) == (expected, [])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("2.jpg,1", "may be"),
        ("deck/2.jpg,1,5", "too many cells"),
        ("deck/2.jpg,-1", "line 2"),
        ("deck/2.jpg,1\ndeck/2,3", "two scales"),
        ("3.jpg,1", "no scale for any"),
    ],
)
def test_a_table_in_doubt_is_refused(tmp_path, rows, cause):
    (tmp_path / "s.csv").write_text(f"image,mm_per_px\n{rows}")
    with pytest.raises(InputError, match=cause):
        read_scales(tmp_path / "s.csv", PHOTOS)


def test_python_and_the_commands_give_the_same_cracks(cli):
    path = save(Path("in/a.png"), pair(1, (96, 128))[0])
    flags = "--mm-per-px=0.5", "--width-classes=1"
    cli("predict", "in", "--out=out", "--model=starter", *flags)
    found = crack_mm.Predictor("starter").find(path, 0.5, width_classes=[1])
    as_text = [{k: "" if v is None else str(v) for k, v in c.figures.items()} for c in found.cracks]
    assert as_text == table() != []
    assert found.overlay().shape == (*found.mask.shape, 3) == (*found.probability.shape, 3)
    assert len(repr(found)) < 80 > len(repr(found.cracks[0]))

    again = crack_mm.measure(found.mask, path, 0.5, width_classes=[1])
    assert [c.figures for c in again] == [c.figures | dict(confidence=None) for c in found.cracks]
    assert "the mask's" not in cli("measure", "out/masks", "--photos=in", *flags, "--json=r.json")
    assert read("r.json")["cracks"] == [crack.figures for crack in again]
    assert "widths are the mask's" in cli("measure", "out/masks")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([np.full((9, 9), 0.3)], "not a mask"),
        ([np.eye(9), np.eye(8)], "photo's size"),
        ([np.eye(9), None, -1], "positive"),
        ([np.eye(9), None, "1,5"], "Give a number"),
    ],
)
def test_python_names_a_mistake(arguments, cause):
    with pytest.raises(InputError, match=cause):
        crack_mm.measure(*arguments)
