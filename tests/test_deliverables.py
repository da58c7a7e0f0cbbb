"""What `crack-mm report` hands a client."""

import shutil
from collections import Counter
from contextlib import closing
from pathlib import Path

import ezdxf
import numpy as np
import pytest
from pypdf import PdfReader

from crack_mm.results.folder import ResultFolder
from crack_mm.review.requests import EditRequest
from crack_mm.review.session import Session
from tests.layouts import pair, save
from tests.runs import read
from tests.surveys import paint, table, wall
from tests.test_geotiff import UTM, write

ODD = ["<b>x.png", "=1+1.png", "мост 橋 %%d.png"]


@pytest.fixture(autouse=True)
def reviewed(survey):
    """The first photo's long crack is rejected, and its other one confirmed."""
    for seed, name in enumerate(ODD):
        save(Path("in", name), wall(seed))
    save(Path("in/deck/winding.png"), np.where(pair(1, (160, 240))[1], 16, 160).astype(np.uint8))
    save(Path("in/deck/sound.png"), np.full((50, 50), 160, np.uint8))
    write("in/deck/placed.tif", wall(7), **UTM)
    survey("in", "--mm-per-px=0.5x0.25", "--width-classes=0.75,3")
    with closing(Session(ResultFolder(Path("out")))) as session:
        for kind, crack in zip(("reject", "confirm"), session.look_at(0).cracks, strict=True):
            session.edit(0, EditRequest(kind, crack=(crack.x, crack.y, crack.length)))


def test_the_pdf_has_every_photo_and_its_text_stays_text(cli):
    flags = "--title=<i>Мост</i> & 橋", "--site==A1", "--author=Q", "--date=May"
    cli("report", "out", "r.pdf", *flags)
    pages = PdfReader("r.pdf").pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    for words in (
        "<i>Мост</i> &",
        "橋",
        "Site: =A1",
        "Author: Q",
        "Date: May",
        *ODD[:2],
        "%%d.png",
    ):
        assert words in text
    assert "Of that, 60 mm is reviewed" in text
    assert "deck/sound.png no crack" in text
    assert "1 60 mm 0.50 ± 0.09 mm" in text.split("corrected by hand".capitalize())[1][:200]
    assert sum(len(page.images) for page in pages) >= 5


def test_the_drawings_lengths_are_the_tables(cli):
    cli("report", "out", "r.dxf")
    drawing, drawn, listed = ezdxf.readfile("r.dxf"), Counter(), Counter()
    assert drawing.units == ezdxf.units.MM
    assert not drawing.audit().has_errors
    for line in drawing.modelspace().query("LWPOLYLINE"):
        drawn[line.dxf.layer] += np.hypot(*np.diff(line.get_points("xy"), axis=0).T).sum()
    for row in table():
        listed[row["width_class"]] += float(row["length"])
    assert len(listed) >= 3
    assert dict(drawn) == pytest.approx(dict(listed), rel=1e-5)
    assert any(text.dxf.text.startswith("мост 橋") for text in drawing.modelspace().query("TEXT"))


def test_geojson_has_each_crack_and_only_true_coordinates(cli):
    cli("report", "out", "r.geojson")
    features = read("r.geojson")["features"]
    assert [f["properties"]["length"] for f in features] == [float(r["length"]) for r in table()]
    assert [f["properties"]["reviewed"] for f in features][:2] == [True, False]
    assert {f["properties"]["image"] for f in features if f["geometry"]} == {"deck/placed.tif"}


def test_the_single_page_needs_no_other_file_and_tells_no_path(cli):
    cli("report", "out", "r.html", "--title=</title><script>")
    page = Path("r.html").read_text("utf-8")
    assert page.count("data:image/jpeg") == 5
    for words in (" src=", "previews/", str(Path.cwd()), "<b>x", "</title><script>"):
        assert words not in page


def test_it_counts_a_mask_that_was_just_painted_and_needs_no_photos(cli):
    paint("out/masks/=1+1.png", 80)
    shutil.rmtree("in")
    with ResultFolder(Path("out")).owned():
        cli("report", "out", "r.geojson", "r.pdf")
    figures = [feature["properties"] for feature in read("r.geojson")["features"]]
    assert [(f["length"], f["mean_width"]) for f in figures if f["image"] == ODD[1]] == [(40, None)]


def test_it_overwrites_nothing(cli):
    Path("r.pdf").write_text("signed")
    cli("report", "out", "r.pdf")
    assert Path("earlier_run_1/r.pdf").read_text() == "signed"
    assert "results folder itself" in cli("report", "out", "out/report.html", fails=True)
    assert "no known suffix" in cli("report", "out", "r.docx", fails=True)
    assert "holds no results" in cli("report", "in", "r.pdf", fails=True)
