"""Whatever has become of the files in a results folder, a command ends in a result or a message."""

import json
import random
import shutil
from contextlib import closing
from pathlib import Path

from crack_mm.cli import main
from crack_mm.results.folder import ResultFolder
from crack_mm.review.requests import EditRequest
from crack_mm.review.session import Session
from tests.fuzzing import mutated
from tests.layouts import save
from tests.surveys import wall
from tests.test_geotiff import UTM, write

COMMANDS = [["predict", "in", "--out=out"], ["report", "out", "r/a.geojson", "r/a.html"]]


def write_reviewed(survey):
    save(Path("in/a.png"), wall())
    write("in/b.tif", wall(1), **UTM)
    survey("in", "--width-classes=1,3")
    points = (5, 5), (90, 9), (50, 30)
    with closing(Session(ResultFolder(Path("out")))) as session:
        session.edit(0, EditRequest("leave_out", points=points))
        session.edit(0, EditRequest("scale", points=points[:2], distance="50"))
    Path("out").rename("whole")


def fuzz_folder(rng, capsys):
    for folder in ("out", "r"):
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree("whole", "out")
    path = rng.choice(sorted(Path("out").rglob("*.json")))
    path.write_text(json.dumps(mutated(json.loads(path.read_bytes()), rng)))
    status = main(rng.choice(COMMANDS))
    assert "--traceback" not in (said := capsys.readouterr().err), (said, path.read_text())
    return status


def test_any_damage_gives_a_result_or_a_named_error(survey, capsys):
    write_reviewed(survey)
    rng = random.Random(0)
    assert {fuzz_folder(rng, capsys) for _ in range(80)} == {0, 1}
