from pathlib import Path

import numpy as np
import pytest
import rasterio
from hypothesis import given
from hypothesis import strategies as st
from rasterio import Affine, warp

from crack_mm import Predictor
from crack_mm.io import sources
from crack_mm.io.photos import Photo, read_photo
from crack_mm.ops import bitmask
from crack_mm.ops.counts import dilate
from crack_mm.ops.tiles import blend_bands, cut_tiles
from crack_mm.synthetic.pavement import cracked_pavement
from tests.layouts import pair
from tests.runs import read
from tests.surveys import table
from tests.test_predict import finds

UTM = dict(crs="EPSG:32633", transform=Affine(0.002, 0, 500_000, 0, -0.002, 5_600_000))


def write(path, pixels, **profile):
    bands = np.atleast_3d(pixels).transpose(2, 0, 1)
    Path(path).parent.mkdir(exist_ok=True)
    size = dict(count=len(bands), height=bands.shape[1], width=bands.shape[2], dtype=bands.dtype)
    with rasterio.open(path, "w", **size, **profile) as file:
        file.write(bands)
    return Path(path)


@given(*[st.integers(1, 90)] * 2, st.integers(8, 40), st.integers(0, 7))
def test_tiles_blend_back_into_the_image(rows, columns, tile, overlap):
    image = np.random.default_rng(0).random((rows, columns), np.float32)
    layout = image.shape, (tile, tile), (overlap, overlap)
    bands = blend_bands(cut_tiles(image.__getitem__, *layout), *layout)
    np.testing.assert_allclose(np.concatenate(list(bands)), image, atol=1e-6)


@pytest.mark.parametrize("gaps", ["nodata", "alpha"])
def test_a_geotiff_keeps_its_place_and_has_no_crack_in_or_along_its_gaps(cli, gaps):
    photo, truth = cracked_pavement(np.random.default_rng(2), (1100, 333), cracks=1)
    y, x = np.indices(truth.shape)
    missing = (x + 8 * np.sin(y / 7) > 280) | (abs(y - 520 - 10 * np.sin(x / 9)) < 2)
    if gaps == "nodata":  # A thin line of that value is a crack.
        missing |= abs(y - 520 - 10 * np.sin(x / 9)) < 20
    photo = np.where(missing[..., None], 0, photo.clip(min=1))
    if gaps == "nodata":
        write("in/a.tif", photo, nodata=0, **UTM)
    else:
        write(
            "in/a.tif",
            np.dstack([photo, ~missing * np.uint8(255)]),
            alpha="yes",
            photometric="rgb",
            **UTM,
        )
    cli("predict", "--model=starter", "in", "--out", "out", "--save-maps")
    for kind in ("maps", "masks"):
        with rasterio.open(f"out/{kind}/a.tif") as file:
            assert (file.crs, file.transform) == (UTM["crs"], UTM["transform"])
            found = file.read(1) > 0
        assert not found[missing].any()
    assert finds(found, truth & ~missing)
    assert (found & dilate(missing, 12) & ~dilate(truth, 8)).sum() == 0
    features = read("out/geojson/a.geojson")["features"]
    assert [f["properties"]["length"] for f in features] == [float(r["length"]) for r in table()]
    line = np.array(features[0]["geometry"]["coordinates"][0])
    east, north = np.array(warp.transform("EPSG:4326", UTM["crs"], *line.T))
    column, row = ~UTM["transform"] * (east, north)
    assert dilate(found, 3)[row.astype(int).clip(0, 1099), column.astype(int).clip(0, 332)].all()
    cli("measure", "out/masks", "--json", "r.json")
    assert [c["length"] for c in read("r.json")["cracks"]] == [float(r["length"]) for r in table()]


@pytest.mark.parametrize(
    ("crs", "transform", "millimetres"),
    [
        (UTM["crs"], UTM["transform"] * Affine.rotation(30), 200),
        ("EPSG:2263", Affine(0.01, 0, 1e6, 0, -0.01, 2e5), 304.8),  # Feet.
        ("EPSG:3857", Affine(0.002, 0, 0, 0, -0.002, 8_399_738), 100.25),  # At 60 degrees north.
        ("EPSG:4326", Affine(1e-7, 0, 10, 0, -1e-7, 60), 558),
        ('LOCAL_CS["site",UNIT["metre",1]]', Affine(0.001, 0, 0, 0, -0.001, 0), 100),
        ('LOCAL_CS["site",UNIT["millimetre",0.001]]', Affine(2, 0, 0, 0, -2, 0), 200),
        (None, Affine(7, 0, 0, 0, -7, 0), None),
    ],
)
def test_the_scale_is_that_on_the_ground(cli, crs, transform, millimetres):
    mask = np.zeros((30, 120), np.uint8)
    mask[10:15, 10:110] = 1
    cli("measure", write("m.tif", mask, crs=crs, transform=transform), "--json", "r.json")
    assert read("r.json")["unit"] == ("mm" if millimetres else "px")
    assert read("r.json")["cracks"][0]["length"] == pytest.approx(millimetres or 100, rel=0.003)


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(16), np.float32(1 / 255)])
def test_strips_of_a_large_tiff_equal_the_whole_photo(tmp_path, monkeypatch, scale):
    grey = pair(0, (1100, 60))[0][..., 0]
    grey[:600] //= 8
    path = write(tmp_path / "a.tif", grey * scale)
    monkeypatch.setattr(sources, "LARGE_PIXELS", 1000)
    monkeypatch.setattr(bitmask, "BAND_PIXELS", 1)
    source, predictor = sources.Source(path), Predictor("starter")
    photo = Photo.open(source)
    assert source.in_strips
    assert (photo.filled(slice(100, 300)) == read_photo(path)[100:300]).all()
    strips = np.concatenate(list(predictor.pipeline.bands(source.shape, photo.filled)))
    np.testing.assert_allclose(strips, predictor(path), atol=1e-3)


def test_an_oversized_or_cut_tiff_is_refused_and_leaves_nothing(cli):
    whole = write("in/cut.tif", pair(0, (300, 300))[0], **UTM)
    whole.write_bytes(whole.read_bytes()[:100_000])
    size = dict(
        count=1, height=120_000, width=120_000, dtype="uint8", blockxsize=4096, blockysize=4096
    )
    rasterio.open("in/vast.tif", "w", tiled=True, sparse_ok=True, **size).close()
    message = cli("predict", "--model=starter", "in", "--out", "out", fails=True)
    assert "cut.tif cannot be read" in message
    assert "10 gigapixels" in message
    assert not list(Path("out").rglob("*.tif"))
