import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

from crack_mm.errors import InputError
from tests.layouts import assert_same, pair, save, save_pairs, targets, white_on_black


def colours(crack, background, dtype=np.uint8):
    return lambda mask: np.array([background, crack], dtype)[mask.astype(int)]


def palette(mask):
    image = Image.fromarray((~mask).astype(np.uint8)).convert("P")
    image.putpalette([255, 255, 255, 0, 0, 0])
    return image


ENCODINGS = {
    "0/1": colours(1, 0),
    "0/255": white_on_black,
    "1-bit": lambda mask: mask,
    "16-bit": colours(65535, 0, np.uint16),
    "16-bit 0/1": colours(1, 0, np.uint16),
    "RGB": colours((255, 255, 255), (0, 0, 0)),
    "opaque RGBA": colours((255, 255, 255, 255), (0, 0, 0, 255)),
    "alpha only": colours((0, 0, 0, 255), (0, 0, 0, 0)),
    "dim colour": colours((84, 105, 77), (0, 0, 0)),
    "black on white": colours(0, 255),
    "white at palette index 0": palette,
}


def write(root, encode, suffix=".png"):
    return save_pairs(root / "images", root / "masks", "abc", (".jpg", suffix), encode)


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS)
def test_every_encoding_gives_the_same_targets(tmp_path, encode):
    truth = write(tmp_path, encode)
    # Neither an empty mask nor one that is all crack could be read by itself.
    for name, value in {"empty": False, "full": True}.items():
        truth[name] = np.full_like(truth["a"], value)
        save(tmp_path / f"images/{name}.jpg", pair()[0])
        save(tmp_path / f"masks/{name}.png", encode(truth[name]))
    assert_same(targets(tmp_path), truth)


@pytest.mark.parametrize("name", ["0/255", "black on white", "dim colour"])
def test_jpeg_masks_are_cut_at_mid_range(tmp_path, name):
    truth = write(tmp_path, ENCODINGS[name], ".jpg")
    for stem, target in targets(tmp_path).items():
        assert (target != truth[stem]).sum() <= 0.06 * truth[stem].sum()


def test_antialiased_masks_are_cut_at_mid_range(tmp_path):
    def soft(mask):
        return gaussian_filter(white_on_black(mask), 0.6)

    truth = write(tmp_path, soft)
    assert_same(targets(tmp_path), {name: soft(mask) > 127 for name, mask in truth.items()})


def with_block(value, crack):
    def encode(mask):
        values = mask.astype(np.uint8) * crack
        values[:16, :16] = value
        return values

    return encode


def test_255_is_ignored_beside_0_and_1_even_in_a_mask_without_cracks(tmp_path):
    encode = with_block(255, crack=1)
    truth = write(tmp_path, encode)
    truth["a"][:] = False
    save(tmp_path / "masks/a.png", encode(truth["a"]))
    assert_same(targets(tmp_path), {name: encode(mask) for name, mask in truth.items()})


def test_a_mix_of_0_1_and_0_255_files_is_not_guessed(tmp_path):
    truth = write(tmp_path, white_on_black)
    save(tmp_path / "masks/a.png", truth["a"].astype(np.uint8))
    with pytest.raises(InputError, match="none holds all three"):
        targets(tmp_path)
    assert_same(targets(tmp_path, crack=[1, 255]), truth)


def test_naming_the_crack_keeps_the_conventions(tmp_path):
    encode = with_block(255, crack=1)
    truth = write(tmp_path / "numbered", encode)
    assert_same(targets(tmp_path / "numbered", crack=1), {n: encode(m) for n, m in truth.items()})
    write(tmp_path / "jpeg", white_on_black, ".jpg")
    assert_same(targets(tmp_path / "jpeg", crack=255), truth)
    assert_same(targets(tmp_path / "jpeg", crack=0), {n: ~m for n, m in truth.items()})


def test_several_classes_in_jpeg_are_refused_whatever_the_settings(tmp_path):
    write(tmp_path, with_block(128, 255), ".jpg")
    with pytest.raises(InputError, match="Export them as PNG"):
        targets(tmp_path, crack=255)


@pytest.mark.parametrize(("other", "crack"), [(2, 1), (128, 255)])
def test_several_classes_are_refused_with_their_values(tmp_path, other, crack):
    write(tmp_path, with_block(other, crack))
    with pytest.raises(InputError, match=rf" {other} \(.* px\).*--crack VALUE"):
        targets(tmp_path)


def test_settings_pick_among_classes(tmp_path):
    def encode(mask):
        pixels = colours((255, 0, 0), (0, 0, 0))(mask)
        pixels[:4], pixels[-4:] = (0, 255, 0), (0, 0, 255)
        return pixels

    expected = write(tmp_path, encode)["a"].astype(np.uint8)
    expected[:4], expected[-4:] = 0, 255
    np.testing.assert_array_equal(targets(tmp_path, crack="red", ignore="#0000ff")["a"], expected)
    with pytest.raises(InputError, match="7, which no mask holds"):
        targets(tmp_path, crack=7)
