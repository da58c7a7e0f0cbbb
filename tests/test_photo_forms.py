"""Photos as cameras, drones and GIS programs write them."""

import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
import pytest
import rasterio
from PIL import Image
from rasterio import Affine
from rasterio.crs import CRS

from crack_mm.io.photos import as_photo, read_photo
from tests.layouts import save
from tests.surveys import LENGTHS, SHAPE, lengths, table, wall
from tests.test_geotiff import UTM, write

PHOTO = wall()
GREY = PHOTO[..., 0]
OPAQUE = np.full(SHAPE, 255, np.uint8)
MARGIN = np.indices(SHAPE).sum(axis=0) > 330


def turned(path, orientation=6, **options):
    (exif := Image.Exif())[274] = orientation
    save(path, np.rot90(PHOTO), exif=exif, **options)


def test_one_photo_in_every_form_gives_one_answer(survey):
    pillow_heif.register_heif_opener()
    top, image = Path("in"), Image.fromarray(PHOTO)
    for suffix in ("png", "bmp", "tif", "ppm", "jp2", "gif"):
        save(top / f"plain.{suffix}", image)
    for suffix in ("jpg", "webp", "avif", "heic"):
        save(top / f"lossy.{suffix}", image, quality=98)
    for mode in ("L", "LA", "RGBA", "CMYK"):
        save(top / f"{mode}.tif", image.convert(mode))
    save(top / "palette.png", image.quantize())
    save(top / "progressive.jpg", image, quality=98, progressive=True)
    save(top / "png_inside.jpg", image, format="PNG")
    save(top / "no_suffix", image, format="JPEG", quality=98)
    turned(top / "turned.jpg", quality=98)
    turned(top / "turned.png")
    turned(top / "turned.tif")
    cv2.imwrite("in/16.png", PHOTO * np.uint16(257))
    write("in/12.tif", PHOTO * np.uint16(16))
    write("in/planar.tif", PHOTO * np.uint16(257), interleave="band", photometric="rgb")
    write("in/float.tif", PHOTO / np.float32(255))
    write("in/white_is_0.tif", 255 - GREY, photometric="miniswhite")
    write(
        "in/placed_white_is_0.tif", 255 - GREY, photometric="miniswhite", transform=UTM["transform"]
    )
    survey("in")
    images = [row["image"] for row in table("images")]
    assert len(images) == len(list(top.iterdir()))
    for name in images:
        assert lengths(name) == LENGTHS, name
        widths = [float(row["mean_width"]) for row in table() if row["image"] == name]
        assert widths == pytest.approx([4, 2], abs=0.2), name


def blank(value, dtype=np.uint8, gain=1):
    return np.where(MARGIN[..., None], value, PHOTO * np.float64(gain)).astype(dtype)


GAPS = {
    "transparent.png": lambda p: save(p, np.dstack([blank(0), OPAQUE * ~MARGIN])),
    "grey_alpha.png": lambda p: save(p, np.dstack([GREY, OPAQUE * ~MARGIN])),
    "transparent.webp": lambda p: save(p, np.dstack([PHOTO, OPAQUE * ~MARGIN]), lossless=True),
    "black.jpg": lambda p: save(p, blank(0), quality=85),
    "white.png": lambda p: save(p, blank(255)),
    "black.tif": lambda p: write(p, blank(0), **UTM),
    "black_16.tif": lambda p: write(p, blank(0, np.uint16, 16), **UTM),
    "white_16.tif": lambda p: write(p, blank(65535, np.uint16, 16), **UTM),
    "nan.tif": lambda p: write(p, blank(np.nan, np.float32, 1 / 255), **UTM),
    "minus_9999.tif": lambda p: write(p, blank(-9999, np.float32, 1 / 255), **UTM),
    "unnamed_alpha.tif": lambda p: write(
        p, np.dstack([PHOTO, OPAQUE * ~MARGIN]), photometric="minisblack", **UTM
    ),
}


@pytest.mark.parametrize("name", GAPS)
def test_a_margin_has_no_data_and_no_crack(survey, name):
    GAPS[name](Path("in", name))
    gaps = as_photo(Path("in", name)).gaps()
    assert gaps[MARGIN].all()
    assert gaps.sum() < 1.4 * MARGIN.sum()
    survey("in", "--min-confidence=0")
    assert len(table()) == 2


def test_a_black_crack_is_no_gap_under_nodata_0(survey):
    write("in/a.tif", np.where(PHOTO < 20, 0, PHOTO), nodata=0, **UTM)
    survey("in")
    assert lengths("a.tif") == [2 * length for length in LENGTHS]


def test_a_photo_with_no_data_is_not_called_sound(survey):
    save(Path("in/a.png"), np.dstack([PHOTO, 0 * OPAQUE]))
    survey("in")
    assert table("images")[0]["verdict"] == "no data"


@pytest.mark.parametrize(("gain", "outlier"), [(np.uint16(16), 65535), (np.float32(1 / 255), 1.2)])
def test_a_few_outliers_change_nothing(tmp_path, gain, outlier):
    deep = PHOTO.astype(gain.dtype) * gain
    deep[5, 5:9] = outlier
    found = read_photo(write(tmp_path / "a.tif", deep))
    assert abs(found[10:] - PHOTO[10:].astype(int)).max() <= 1


def test_odd_notes_and_a_missing_end_marker_are_read_past(survey):
    turned(Path("in/odd.jpg"), orientation=1, quality=98)
    content = Path("in/odd.jpg").read_bytes()
    assert b"\x01\x12\x00\x03" in content
    Path("in/odd.jpg").write_bytes(content.replace(b"\x01\x12\x00\x03", b"\x01\x12\x00\x02"))
    Path("in/endless.jpg").write_bytes(content[:-2])
    survey("in")
    assert lengths("odd.jpg") == lengths("endless.jpg") == LENGTHS


def test_all_that_is_passed_over_is_named(survey, monkeypatch):
    image = Image.fromarray(PHOTO)
    for name in ("pages.tif", "stereo.mpo"):
        save(Path("in", name), image, save_all=True, append_images=[image])
    for name in ("raw.dng", ".hidden/a.tif", "barred/a.tif"):
        save(Path("in", name), image, format="TIFF")
    Path("in/flight.mp4").write_bytes(b"\0\0\0\x18ftypmp42")
    Path("in/notes.txt").write_text("dry")
    scandir = os.scandir

    def barring(path="."):
        if str(path).endswith("barred"):
            raise PermissionError(13, "Permission denied", str(path))
        return scandir(path)

    monkeypatch.setattr(os, "scandir", barring)
    assert "barred cannot be opened" in survey("in", fails=True)
    report = Path("out/report.html").read_text("utf-8")
    for words in ("pages.tif holds 2", "stereo.mpo holds 2", "raw.dng", "flight.mp4", ".hidden"):
        assert words in report
    assert "notes.txt" not in report


def test_links_count_once(survey):
    save(Path("in/deck/a.png"), PHOTO)
    for link, target in {"deck/up": "..", "again": "deck", "b.png": "deck/a.png"}.items():
        Path("in", link).symlink_to(target)
    survey("in")
    assert [row["image"] for row in table("images")] == ["deck/a.png"]


def test_long_names_and_names_that_are_no_utf_8_work(survey):
    save(Path("in", "x" * 240 + ".png"), PHOTO)
    write("in/a.tif", wall(1), **UTM).rename(os.fsdecode(b"in/Br\xfccke.tif"))
    for _ in range(2):
        assert "2 of 2 images" in survey("in", "--save-maps")
    assert lengths("Br\\xfccke.tif") == [2 * length for length in LENGTHS]


def test_accents_work_under_an_ascii_locale(tmp_path):
    save(tmp_path / "masks/Brücke.png", GREY < 80)
    plain = dict(os.environ, LC_ALL="C", PYTHONCOERCECLOCALE="0", PYTHONUTF8="0")
    command = [sys.executable, "-m", "crack_mm", "measure", "masks", "--csv=cracks.csv"]
    subprocess.run(command, cwd=tmp_path, env=plain, check=True, capture_output=True)
    assert lengths("Brücke.png", tmp_path) == LENGTHS


def test_georeferencing_beside_a_photo_is_read_and_kept(survey):
    world = "0.002\n0\n0\n-0.002\n500000\n5600000\n"
    for seed, stem in enumerate(["world", "unitless"]):
        save(Path(f"in/{stem}.jpg"), wall(seed), quality=98)
        Path(f"in/{stem}.jgw").write_text(world)
    Path("in/world.prj").write_text(CRS.from_epsg(32633).to_wkt())
    write("in/beside.tif", PHOTO, transform=UTM["transform"])
    srs = CRS.from_epsg(32633).to_wkt()
    Path("in/beside.tif.aux.xml").write_text(f"<PAMDataset><SRS>{srs}</SRS></PAMDataset>")
    Path("in/unknown.prj").write_text('LOCAL_CS["site",UNIT["unknown",1]]')
    write("in/unknown.tif", wall(3), transform=Affine.scale(7, -7))
    assert "in no known unit" in survey("in")
    scales = {row["image"]: row["mm_per_px"] for row in table("images")}
    assert scales == {
        "beside.tif": "2.0",
        "unitless.jpg": "",
        "unknown.tif": "",
        "world.jpg": "2.0",
    }
    with rasterio.open("out/masks/beside.tif") as file:
        assert file.crs == UTM["crs"]
    assert Path("out/geojson/world.geojson").is_file()


def test_a_photos_time_and_position_are_listed(survey):
    exif = Image.Exif()
    exif[0x8769] = {0x9003: "2026:05:04 10:11:12"}
    exif[0x8825] = {1: "S", 2: (33.0, 30.0, 0.0), 3: "E", 4: (151.0, 15.0, 0.0)}
    save(Path("in/a.jpg"), PHOTO, exif=exif, quality=98)
    survey("in", "--mm-per-px=2")
    (row,) = table("images")
    assert [row[name] for name in ("time", "latitude", "longitude")] == [
        "2026-05-04T10:11:12",
        "-33.5",
        "151.25",
    ]
    assert float(row["length_per_area"]) == pytest.approx(0.64 / (0.32 * 0.48), rel=0.01)
