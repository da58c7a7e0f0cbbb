"""The review's server, and what its edits mean to another model and to training."""

from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from crack_mm.catalog.audit import Audit
from crack_mm.catalog.examples import Settings
from crack_mm.datasets.transforms.viewing import RandomView
from crack_mm.ops import CRACK, IGNORE
from crack_mm.results.folder import ResultFolder
from crack_mm.review.server import create_app
from crack_mm.review.session import Session
from tests.layouts import save, targets
from tests.runs import TINY
from tests.surveys import LENGTHS, lengths, paint, table, wall

HOME = "http://127.0.0.1:8000"
CORNER = [[0, 120], [50, 120], [50, 159], [0, 159]]


@pytest.fixture
def session(survey):
    for seed, name in enumerate("ab"):
        save(Path(f"in/{name}.png"), wall(seed))
    survey("in")
    with closing(Session(ResultFolder(Path("out")))) as session:
        yield session


@pytest.fixture
def client(session):
    return create_app(session, "token", 8000).test_client()


@pytest.fixture
def edit(client, session):
    def post(kind, crack=None, status=200, **more):
        row = session.summary.rows[0]
        if isinstance(crack, int):
            crack = [getattr(row.cracks[crack], name) for name in ("x", "y", "length")]
        request = dict(kind=kind, crack=crack, revision=row.record.edits) | more
        response = client.post("/token/api/photos/0", base_url=HOME, json=request)
        assert response.status_code == status, response.json
        session.close()
        return request

    return post


@pytest.mark.parametrize(
    ("address", "headers", "status"),
    [
        ("/token/", {}, 200),
        ("/token/cracks.csv", {}, 200),
        ("/token/api/photos/0/detail/0/0/50/50", {}, 200),
        ("/", {}, 403),
        ("/wrong/api/photos/0", {}, 403),
        ("/tökén/", {}, 403),
        ("/token/", {"Host": "example.org:8000"}, 403),
        ("/token/api/photos/0", {"Origin": "http://127.0.0.1:9000"}, 403),
        ("/token/api/photos/0", {"Origin": "null"}, 403),
        ("/token/crack_mm_run.json", {}, 404),
        ("/token/../in/a.png", {}, 404),
        ("/token/previews/..%2F..%2Fin%2Fa.png", {}, 404),
        ("/token/page/..%2Fhtml.py", {}, 404),
        ("/token/api/photos/2", {}, 404),
        ("/token/api/photos/0/detail/0/0/999/50", {}, 404),
    ],
)
def test_it_answers_only_its_own_page_with_the_surveys_files(client, address, headers, status):
    with client.get(address, base_url=HOME, headers=headers) as response:
        assert response.status_code == status


@pytest.mark.parametrize(
    "request_",
    [
        dict(kind="erase"),
        dict(kind="draw", points=[[1, 1]]),
        dict(kind="draw", points=[[-90, -90], [-50, -90]]),
        dict(kind="draw", points=[[1, 1], [1e30, 1]]),
        dict(kind="scale", points=CORNER[:2], distance="1,5"),
        dict(kind="scale", points=CORNER[:2], distance="nan"),
    ],
)
def test_a_bad_edit_is_refused_and_leaves_nothing(edit, request_):
    edit(**request_, status=400)
    assert not Path("out/corrections").exists()


def test_what_a_stale_page_asks_for_is_refused_only_if_it_could_do_harm(edit, session):
    second = session.summary.rows[0].cracks[1]
    edit(**edit("reject", 0), status=409)
    edit("check", revision=0, status=409)
    edit("undo", revision=0, status=409)
    edit("confirm", [second.x, second.y, second.length], revision=0)
    assert [(row["length"], row["reviewed"]) for row in table()][:1] == [("120.0", "True")]


def test_another_model_keeps_every_kind_of_correction(edit, survey):
    edit("reject", 0)
    edit("draw", points=[[100, 140], [195, 140]])
    edit("scale", points=CORNER[:2], distance="100")
    assert lengths("a.png") == [240, 200]
    survey("in", "--model=bold")
    assert (lengths("a.png"), lengths("b.png")) == ([300, 200], [230, 150])
    assert [row["reviewed"] for row in table()][:2] == ["False", "True"]


def test_a_checked_photo_stays_as_it_was_signed_for(edit, survey):
    edit("check")
    survey("in", "--model=bold")
    assert lengths("a.png") == LENGTHS
    assert [row["checked"] for row in table("images")] == ["True", "False"]


def test_painting_a_mask_during_a_review_loses_neither(edit):
    paint("out/masks/a.png", 60)
    edit("draw", points=[[100, 20], [195, 20]])
    assert lengths("a.png") == [100, 60]
    edit("undo")
    edit("undo")
    assert lengths("a.png") == LENGTHS


def test_fine_tuning_looks_at_what_was_rejected(edit):
    edit("reject", 0)
    edit("check")
    (example,) = Audit(Path("out"), None, Settings()).catalog.examples
    rows = np.arange(160, dtype=np.uint8)[:, None, None].repeat(240, 1).repeat(3, 2)
    sample = dict(img=rows, gt_seg_map=np.zeros((160, 240), np.uint8), example=example)
    view = RandomView(size=16, zoom=(1, 1), slant=1, on_correction=1)
    assert all(abs(view(dict(sample))["img"].mean() - 40) < 16 for _ in range(20))


def test_training_takes_the_checked_photos_as_corrected(edit, cli):
    edit("reject", 0)
    edit("leave_out", points=CORNER)
    edit("check")
    ((name, target),) = targets(Path("out")).items()
    assert (name, *target[[40, 100, 140], [100, 100, 20]]) == ("a", 0, CRACK, IGNORE)
    options = "--cfg-options", "train_cfg.max_epochs=1"
    assert "1 checked photo" in cli("train", TINY, "--data-root=out", "--holdout=0", *options)
    Path("in/a.png").unlink()
    assert "a.png is checked, but" in cli("train", TINY, "--data-root=out", fails=True)
