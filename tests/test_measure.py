from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

from crack_mm.measurement.cracks import measure_cracks
from crack_mm.measurement.scale import Scale
from crack_mm.ops import bitmask
from tests import shapes
from tests.layouts import save
from tests.runs import read

SHAPES = dict(
    line=shapes.line,
    arc=shapes.arc,
    acute_fork=partial(shapes.fork, between=30),
    square_fork=partial(shapes.fork, between=90),
    cross=shapes.cross,
)


def figures(mask, *arguments, **settings):
    return [crack.figures for crack in measure_cracks(mask, *arguments, **settings)]


@pytest.mark.parametrize("width", [1, 2, 3, 5, 8, 13, 20])
@pytest.mark.parametrize("shape", SHAPES)
def test_length_is_within_2_percent_and_width_within_half_a_pixel(shape, width):
    for degrees in [*range(0, 180, 11), 90]:
        mask, length = SHAPES[shape](degrees, width)
        (crack,) = figures(mask)
        assert crack["length"] == pytest.approx(length, rel=0.02), degrees
        assert crack["mean_width"] == pytest.approx(width, abs=0.5), degrees
        assert width - 0.5 < crack["p95_width"] <= crack["max_width"] < 1.1 * width + 1, degrees
        assert mask[crack["y"] - 1 : crack["y"] + 2, crack["x"] - 1 : crack["x"] + 2].any()
        if width != 3:
            assert crack["unresolved"] == (width < 3)
        if shape == "line":
            assert abs((crack["direction"] - degrees + 90) % 180 - 90) < 1


def test_a_wide_stretch_shows_in_the_maximum_and_a_long_one_in_the_percentile():
    mask = np.zeros((60, 520), bool)
    mask[28:32, 10:510] = mask[26:34, 100:200] = mask[22:38, 300:320] = True
    (crack,) = figures(mask)
    assert (crack["p95_width"], crack["max_width"]) == pytest.approx((8, 16), abs=1.5)
    assert [crack[k] for k in ("left", "top", "right", "bottom")] == [10, 22, 510, 38]
    assert not crack["touches_border"]
    assert all(figures(cut)[0]["touches_border"] for cut in (mask[:, 20:], mask[:38]))


def test_a_ring_and_pinholes_count_once():
    ring = (abs(abs(shapes.GRID - shapes.MIDDLE) - 100) < 3, 200 * np.pi)
    holed, length = shapes.line(0, 12)
    holed[209, 80:340:20] = False
    for mask, expected in (ring, (holed, length)):
        assert figures(mask)[0]["length"] == pytest.approx(expected, rel=0.02)


def test_strips_give_the_same_cracks_as_the_whole(monkeypatch):
    mask = np.zeros((1700, 300), np.uint8)
    cv2.polylines(mask, [np.array([(20, 5), (90, 1600), (200, 30), (280, 1690)])], False, 1, 7)
    cv2.line(mask, (5, 1019), (15, 1029), 1)
    whole = figures(mask)
    monkeypatch.setattr(bitmask, "BAND_PIXELS", 1)
    assert figures(mask) == whole
    assert len(whole) == 2


@given(arrays.arrays(bool, arrays.array_shapes(min_dims=2, max_dims=2, max_side=24)))
def test_any_mask_gives_finite_ordered_figures(mask):
    for crack in figures(mask, Scale.given((0.5, 2)), min_length=0):
        assert 0 < crack["mean_width"] <= crack["p95_width"] <= crack["max_width"] < np.inf
        assert 0 < crack["length"] < np.inf


def test_noise_and_blobs_give_finite_figures():
    rng = np.random.default_rng(0)
    for sigma in (0.3, 1, 3, 10):
        field = cv2.GaussianBlur(rng.standard_normal((150, 150)), (0, 0), sigma)
        photo = np.dstack([np.where(field > 0, 0, 200).astype(np.uint8)] * 3)
        for found in (figures(field > 0), figures(field > 0, photo=photo.__getitem__)):
            assert found
            assert np.isfinite([v for c in found for v in c.values() if isinstance(v, float)]).all()


def test_a_band_with_pinholes_is_one_band_and_a_networks_cells_stay():
    rng, band = np.random.default_rng(0), np.zeros((80, 700), np.uint8)
    band[20:62, 30:662] = 1
    for _ in range(83):
        place = int(rng.integers(40, 650)), int(rng.integers(26, 56))
        cv2.circle(band, place, int(rng.integers(1, 5)), 0, -1)
    (crack,) = figures(band, Scale.given(0.5))
    assert (crack["length"], crack["max_width"]) == pytest.approx((316, 21), rel=0.04)
    assert crack["pattern"] == "single"
    rows, columns = np.indices((83, 83))
    (crack,) = figures(np.pad((rows % 16 < 3) | (columns % 16 < 3), 9))
    assert crack["length"] == pytest.approx(12 * 80, rel=0.03)
    assert (crack["pattern"], crack["network_area"]) == ("network", pytest.approx(6400, rel=0.03))
    assert figures(shapes.fork(0, 4)[0])[0]["pattern"] == "branching"


@pytest.mark.parametrize("width", [6, 18, 50])
def test_ragged_edges_add_no_length(width):
    top, bottom = np.random.default_rng(0).integers(-1, 2, (2, 400)) + np.array(
        [[20], [20 + width]]
    )
    rows = np.arange(100)[:, None]
    (crack,) = figures(np.pad((rows >= top) & (rows < bottom), 20))
    assert crack["length"] == pytest.approx(400, rel=0.03)


def test_a_very_wide_crack_along_a_strips_border_is_as_anywhere_else(monkeypatch):
    mask = np.zeros((1100, 1300), bool)
    mask[380:640, 50:1250] = True
    monkeypatch.setattr(bitmask, "BAND_PIXELS", 1)
    (crack,) = figures(mask)
    assert (crack["length"], crack["mean_width"]) == pytest.approx((1200, 260), rel=0.02)


class TestCommand:
    def measure(self, cli, *arguments):
        cli("measure", *arguments, "--json", "r.json")
        return read("r.json")

    def test_pixels_of_1_by_4_mm(self, cli):
        mask = np.zeros((140, 140), bool)
        mask[5:10, 20:120] = mask[30:130, 60:65] = True
        result = self.measure(cli, save(Path("m.png"), mask), "--mm-per-px", "1x4")
        found = [[c[k] for k in ("length", "mean_width", "max_width")] for c in result["cracks"]]
        assert result["unit"] == "mm"
        np.testing.assert_allclose(found, [[400, 5, 5], [100, 20, 20]], rtol=0.02)

    def test_dpi_gives_no_scale_and_any_encoding_gives_the_same(self, cli):
        mask = shapes.line(30, 6)[0]
        white = mask * np.uint8(255)
        expected = self.measure(cli, save(Path("m.png"), white, dpi=(300, 300)))
        assert (expected["unit"], len(expected["cracks"])) == ("px", 1)
        for same in (
            mask,
            mask.view(np.uint8),
            255 - white,
            np.dstack([white, 0 * white, 0 * white]),
        ):
            assert self.measure(cli, save(Path("m.png"), same)) == expected

    @pytest.mark.parametrize("pixels", [0, 1])
    def test_an_empty_mask_or_one_pixel_has_no_crack(self, cli, pixels):
        mask = save(Path("m.png"), np.arange(81).reshape(9, 9) < pixels)
        assert self.measure(cli, mask, "--csv", "r.csv") == dict(unit="px", cracks=[], failed=[])
        assert Path("r.csv").read_text("utf-8-sig").startswith("image,crack,unit,length")

    def test_classes_are_the_users_own_and_thin_cracks_get_none(self, cli):
        mask = np.zeros((80, 200), bool)
        mask[5:7, 5:190] = mask[20:25, 5:180] = mask[50:62, 5:170] = True
        flags = save(Path("m.png"), mask), "--mm-per-px", 0.1, "--width-classes", "0.3,1"
        classes = [crack["width_class"] for crack in self.measure(cli, *flags)["cracks"]]
        assert classes == ["cannot tell", "0.3 to 1", "1 and over"]

    def test_a_bad_mask_is_named_and_the_rest_are_measured(self, cli):
        save(Path("masks/a.png"), shapes.line(0, 4)[0])
        Path("masks/b.png").touch()
        assert "b.png" in cli("measure", "masks", "--json", "r.json", fails=True)
        assert [crack["image"] for crack in read("r.json")["cracks"]] == ["a.png"]
        assert "one of the masks" in cli("measure", "masks", "--csv", "masks/a.png", fails=True)

    @pytest.mark.parametrize("scale", ["0", "-1", "1,5", "nan", "1x2x3", "1mm"])
    def test_a_bad_scale_is_refused(self, cli, scale):
        with pytest.raises(SystemExit, match="2"):
            cli("measure", "m.png", f"--mm-per-px={scale}")
