import csv
import io

import pytest

from tests.layouts import save_json


@pytest.fixture
def result(tmp_path):
    def write(name, ods, **fields):
        content = dict(
            model="net", parameters=12_430_000, trained_on="CFD", dataset="CFD", tta=True
        )
        content |= dict(protocol="relaxed", tolerance=2, ODS=ods, seed=name)
        save_json(tmp_path / f"runs/{name}.json", content | fields)

    return write


def rows(cli, *flags):
    return list(csv.DictReader(io.StringIO(cli("table", "runs", "--format", "csv", *flags))))


def test_runs_become_a_mean_and_a_sample_deviation(cli, result):
    for seed, ods in enumerate([0.90, 0.92, 0.94]):
        result(seed, ods)
    line = "| net | 12.43 M | CFD |  | yes | CFD | relaxed, 2 px | 3 | 0.9200 ± 0.0200 |"
    assert line in cli("table", "runs")
    assert r"& 3 & 0.9200 $\pm$ 0.0200 \\" in cli("table", "runs", "--format", "tex")
    assert float(rows(cli)[0]["ODS sd"]) == pytest.approx(0.02)


@pytest.mark.parametrize("flags", [["--matrix"], []])
def test_a_column_never_holds_two_protocols(cli, result, flags):
    result(0, 0.1)
    result(1, 0.2, tolerance=0)
    result(2, 0.3, protocol="boundary", tolerance=0.0075)
    result(3, 0.4, grid="100 from 0 to 0.99")
    table = rows(cli, *flags)
    columns = [[r[name] for r in table if r[name]] for name in table[0] if name.startswith("ODS")]
    assert sorted(filter(None, columns)) == [["0.1"], ["0.2"], ["0.3"], ["0.4"]]


def test_the_matrix_crosses_training_and_test_sets(cli, result):
    result(0, 0.9)
    result(1, 0.5, dataset="Stone331")
    result(2, 0.7, trained_on="CrackTree260", dataset="Stone331")
    cells = [
        [row[f"ODS on {s} (relaxed, 2 px)"] for s in ("CFD", "Stone331")]
        for row in rows(cli, "--matrix")
    ]
    assert cells == [["0.9", "0.5"], ["", "0.7"]]


def test_one_run_is_not_counted_twice(cli, result):
    result("a", 0.9, seed=0)
    result("copy", 0.9, seed=0)
    assert "are not two runs" in cli("table", "runs", fails=True)


def test_names_stay_text(cli, result):
    result(0, 0.9, model="=1+1|<b>a_b%")
    assert rows(cli)[0]["Model"] == "'=1+1|<b>a_b%"
    assert r"| =1+1\|\<b\>a_b% |" in cli("table", "runs")
    assert r"=1+1\textbar{}\textless{}b\textgreater{}a\_b\% &" in cli(
        "table", "runs", "--format", "tex"
    )
