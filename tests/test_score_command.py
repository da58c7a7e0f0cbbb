import subprocess
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

from tests.layouts import pair, save, white_on_black, write_benchmark
from tests.runs import REPO, read, without_torch

KEYS = ("ODS", "OIS", "cODS", "AIU", "F1")


@pytest.fixture
def maps(tmp_path):
    """Writes labels/ and maps/, of which `c` is the poor one, and returns the maps."""
    found = {}
    for seed, name in enumerate(["a/1", "b/1", "c"]):
        mask = white_on_black(pair(seed)[1])
        found[name] = gaussian_filter(mask if name != "c" else mask[::-1], 1)
        save(tmp_path / f"labels/{name}_gt.png", mask)
        save(tmp_path / f"maps/{name}.png", found[name])
    return found


def scores(cli, folder="maps", *flags):
    cli("score", folder, "labels", "--json", "r.json", *flags)
    return [read("r.json")[key] for key in KEYS]


@pytest.mark.parametrize(
    ("suffix", "convert"),
    [
        (".png", lambda m: m.astype(np.uint16) * 257),
        (".png", lambda m: np.dstack([m] * 3)),
        (".tif", lambda m: (m / 255).astype(np.float32)),
        (".npy", lambda m: m / 255),
        (".npy", lambda m: (m / 255).astype(np.float32)[None, None]),
        (".npy", np.asfortranarray),
    ],
)
def test_every_kind_of_map_scores_the_same(cli, maps, tmp_path, suffix, convert):
    for name, pixels in maps.items():
        path = tmp_path / f"other/{name}{suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        (np.save if suffix == ".npy" else save)(path, convert(pixels))
    assert scores(cli, "other") == scores(cli)


def test_it_names_the_worst_image_and_draws_the_curve(cli, maps):
    output = cli(
        "score", "maps", "labels", "--json", "r.json", "--plot", "pr.png", "--name", "$_^$"
    )
    assert output.split("threshold:\n")[1].splitlines()[0].endswith("c.png")
    assert list(read("r.json")["per_image"]) == ["a/1.png", "b/1.png", "c.png"]
    assert Image.open("pr.png").size == (750, 750)


def test_the_grid_is_a_setting(cli, maps):
    scores(cli, "maps", "--grid", 0, 0.99, 0.01)
    assert read("r.json")["curve"]["threshold"] == [k / 100 for k in range(100)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "c_gt.png has no map"),
        (np.zeros((8, 9)), "c.npy is 9x8, but the label"),
        (np.full((40, 56), 1.5), "c.npy runs from 1.5 to 1.5"),
        (np.full((40, 56), np.nan), "c.npy holds values that are not finite"),
        (np.zeros((2, 40, 56)), "c.npy has the shape (2, 40, 56)"),
        (np.array([{}]), "c.npy cannot be read"),
    ],
)
def test_a_bad_map_is_named(cli, maps, tmp_path, content, message):
    (tmp_path / "maps/c.png").unlink()
    if content is not None:
        np.save(tmp_path / "maps/c.npy", content)
    assert message in cli("score", "maps", "labels", fails=True)


def test_nothing_is_dropped_or_misread_silently(cli, maps, tmp_path):
    for name, pixels in maps.items():
        save(tmp_path / f"binary/{name}.png", (pixels > 127).astype(np.uint8))
    assert "0/1 masks" in cli("score", "binary", "labels", fails=True)
    save(tmp_path / "maps/d.png", maps["c"])
    assert "d.png has no label" in cli("score", "maps", "labels", fails=True)
    (tmp_path / "none").mkdir()
    assert "no pairs" in cli("score", "none", "labels", fails=True)


def test_a_public_data_set_brings_its_split_and_tolerance(cli, tmp_path):
    for name, mask in write_benchmark(tmp_path / "data", "DeepCrack-DB").items():
        save(tmp_path / f"maps/{name}.png", white_on_black(mask))
    assert "2 pairs, not 237" in cli("score", "maps", "data", fails=True)
    cli("score", "maps", "data", "--allow-partial", "--json", "r.json")
    result = read("r.json")
    assert (result["ODS"], result["tolerance"]) == (1, 0)
    assert result["dataset"] == "DeepCrack-DB (partial: 2 of 237)"


@without_torch
def test_light_commands_do_not_import_torch(maps, tmp_path):
    program = """
import sys
from pathlib import Path
from crack_mm.cli import main
assert not main(["score", "maps", "labels", "--protocol", "boundary", "--json", "r.json"])
assert not main(["table", "r.json"])
assert not main(["check", "--images", "maps", "--masks", "labels"])
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def test_labels_without_maps_are_left_out_only_on_request(cli, maps, tmp_path):
    (tmp_path / "maps/c.png").unlink()
    assert "--allow-partial" in cli("score", "maps", "labels", fails=True)
    partial = scores(cli, "maps", "--allow-partial")
    assert read("r.json")["dataset"] == "labels (partial: 2 of 3)"
    (tmp_path / "labels/c_gt.png").unlink()
    assert partial == scores(cli)


def test_one_plot_holds_the_curves_of_scored_and_tested_models(cli, maps, trained, own_data):
    cli("score", "maps", "labels", "--json=runs/a.json", "--name=_their $model$")
    cli("test", trained.with_name("tiny.py"), trained, "--work-dir=w", "--json=runs/b.json")
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        cli("table", "runs", "--plot=curves.svg")
    drawn = Path("curves.svg").read_text()
    assert (
        f"_their $model$ on labels; relaxed, 2 px: cODS {read('runs/a.json')['cODS']:.4f}" in drawn
    )
    assert f"cODS {read('runs/b.json')['cODS']:.4f}" in drawn
    released = REPO / "tests/released/0.2.0"
    assert "no curve" in cli("table", released, "--plot=curves.svg", fails=True)
