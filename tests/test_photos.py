import sys
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image

from crack_mm.errors import InputError
from crack_mm.io import pillow_files
from crack_mm.io.files import output_names
from crack_mm.io.photos import read_photo, read_preview
from tests.layouts import SHAPE, pair, save

PHOTO = pair()[0]
GREY = np.dstack([PHOTO[..., 0]] * 3)


def assert_near(found, expected, levels):
    assert found.shape == expected.shape
    assert found.dtype == np.uint8
    assert np.abs(found - expected.astype(float)).mean() <= levels


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [("L", ".png"), ("LA", ".png"), ("P", ".png"), ("RGBA", ".png"), ("CMYK", ".jpg")],
)
def test_every_colour_mode_loads_as_rgb(tmp_path, mode, suffix):
    image = Image.fromarray(GREY).convert(mode, palette=Image.Palette.ADAPTIVE)
    assert_near(read_photo(save(tmp_path / f"a{suffix}", image, quality=100)), GREY, 1)


@pytest.mark.parametrize("bits", [8, 12, 16])
@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("photo", [GREY[..., :1], PHOTO // (1, 2, 3)])
def test_16_bit_files_load_at_their_datas_brightness(tmp_path, bits, suffix, photo):
    deep = np.rint(photo[..., ::-1] / 255 * (2**bits - 1)).astype(np.uint16)
    cv2.imwrite(str(tmp_path / f"a{suffix}"), deep)
    assert_near(read_photo(tmp_path / f"a{suffix}"), np.broadcast_to(photo, PHOTO.shape), 0)


@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_a_photo_is_turned_as_a_viewer_shows_it(tmp_path, orientation, turns, suffix):
    exif = Image.Exif()
    exif[274] = orientation
    options = dict(quality=98) if suffix == ".jpg" else {}
    path = save(tmp_path / f"a{suffix}", np.rot90(PHOTO, turns), exif=exif, **options)
    assert_near(read_photo(path), PHOTO, 2)
    assert read_preview(path, 8)[1] == SHAPE


def test_heic_loads_with_the_extra_and_names_it_without(tmp_path, monkeypatch):
    pillow_heif.from_pillow(Image.fromarray(PHOTO)).save(tmp_path / "a.HEIC", quality=100)
    assert_near(read_photo(tmp_path / "a.HEIC"), PHOTO, 2)
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(InputError, match=r"a\.HEIC.*\[heic\]"):
        read_photo(tmp_path / "a.HEIC")


def test_a_photo_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(pillow_files, "MAX_PIXELS", 100)
    with pytest.raises(InputError, match="Cut it into smaller"):
        read_photo(save(tmp_path / "a.png", PHOTO))


def test_outputs_never_share_a_name():
    names = output_names([Path("x", name) for name in ("a/1.jpg", "b/1.jpg", "a/1.png")])
    assert [name.as_posix() for name in names] == ["a/1.jpg.png", "b/1.png", "a/1.png.png"]
