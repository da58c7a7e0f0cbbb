"""Cracks, not specks."""

import csv
from pathlib import Path

import numpy as np
import pytest

from crack_mm.io.maps import read_map
from crack_mm.measurement.assembly import Assembler
from crack_mm.measurement.cracks import measure_cracks
from crack_mm.ops import bitmask
from crack_mm.synthetic.pavement import cracked_pavement
from tests.layouts import pair, save

SHAPE = (400, 600)


def assemble(probability, no_data=None, **options):
    assembler = Assembler(probability.shape, 0.5)
    for rows in np.array_split(np.arange(len(probability)), 3):
        assembler.append(probability[rows], None if no_data is None else no_data[rows])
    found = assembler.finish(**options)
    cracks = [crack.figures for crack in measure_cracks(found.mask, ratings=found.ratings)]
    return found.mask[:], cracks


def dashes(shape=SHAPE):
    """An upright crack from row 50 to 50 before the end, with a gap of 12 px after every 28."""
    probability = np.zeros(shape, np.float32)
    rows = np.arange(50, shape[0] - 50)
    probability[rows[(rows - 50) % 40 < 28], 100:103] = 0.9
    return probability


def test_pieces_too_short_to_count_become_one_crack():
    mask, (crack,) = assemble(dashes())
    assert crack["length"] == pytest.approx(300, rel=0.02)
    assert crack["mean_width"] == pytest.approx(3, abs=0.3)
    sure = 7 * 28 + 20 - 8 * 2  # The dashes, less a pixel at each tip.
    assert crack["confidence"] == pytest.approx(sure / (sure + 55), abs=0.01)
    assert mask[50:350, 101].all()


def test_pieces_join_across_strips(monkeypatch):
    probability = dashes((1500, 200))
    whole = assemble(probability)
    monkeypatch.setattr(bitmask, "BAND_PIXELS", 1)
    in_strips = assemble(probability)
    assert len(in_strips[1]) == 1
    assert in_strips[1] == whole[1]
    np.testing.assert_array_equal(in_strips[0], whole[0])


def test_specks_and_doubtful_lines_are_in_neither_the_list_nor_the_mask():
    probability = dashes()
    probability[200:205, 300:310], probability[20:380, 500:503] = 1, 0.6
    mask, cracks = assemble(probability)
    assert (len(cracks), mask[:, 200:].any()) == (1, False)
    mask, cracks = assemble(probability, min_confidence=0)
    assert [crack["confidence"] >= 0.5 for crack in cracks] == [False, True, False]
    assert mask[probability > 0.5].all()


def test_cracks_side_by_side_stay_two():
    probability = np.zeros(SHAPE, np.float32)
    probability[50:350, 100:103] = probability[50:350, 118:121] = 0.9
    assert len(assemble(probability)[1]) == 2


def test_no_bridge_crosses_an_area_without_data():
    no_data = np.zeros(SHAPE, bool)
    no_data[202:206] = True
    mask, cracks = assemble(dashes(), no_data)
    assert (len(cracks), (mask & no_data).any()) == (2, False)


def test_each_photo_gets_a_verdict_and_its_map_stays_raw(cli):
    def table(name):
        with Path("out", name).open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    save(Path("in/cracked.png"), pair(1, (96, 128))[0])
    save(Path("in/sound.png"), cracked_pavement(np.random.default_rng(0), SHAPE, cracks=0)[0])
    Path("in/torn.png").touch()
    for scale in (1, 2):  # The second run only measures again.
        flags = ["--model=starter", "--out=out", "--save-maps", "--mm-per-px", scale]
        cli("predict", "in", *flags, fails=True)
        cracked, sound, torn = table("images.csv")
        assert [r["verdict"] for r in (cracked, sound, torn)] == ["cracked", "no crack", "failed"]
        cracks = table("cracks.csv")
        total = sum(float(crack["length"]) for crack in cracks)
        assert float(cracked["length"]) == pytest.approx(total, rel=1e-4)
        assert cracked["confidence"] == max(crack["confidence"] for crack in cracks)
        assert float(sound["confidence"]) > 0.9
    cli("predict", "in", *flags, "--min-confidence=0.99", fails=True)
    dropped = table("images.csv")[0]
    assert (dropped["verdict"], table("cracks.csv")) == ("no crack", [])
    assert float(dropped["confidence"]) == pytest.approx(1 - float(cracked["confidence"]))
    assert read_map(Path("out/maps/cracked.png")).max() > 200
    assert not read_map(Path("out/masks/cracked.png")).any()
