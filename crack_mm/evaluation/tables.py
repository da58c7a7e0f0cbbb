"""Result files as tables. A score column belongs to exactly one protocol."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from crack_mm.errors import InputError
from crack_mm.evaluation.scorer import describe_protocol
from crack_mm.io.files import read_json
from crack_mm.io.listing import list_files

USUAL_SCORES = ("ODS", "OIS", "cODS", "AIU", "clIoU", "F1")
SCORES = (*USUAL_SCORES, "precision", "recall", "IoU")
_MODEL_COLUMNS = ["Model", "Parameters", "Trained on", "Steps", "TTA"]

_FRAMEWORK_LOG = re.compile(r"(vis_data/[^/]*|\d{8}_\d{6})\.json$")

Result = dict[str, Any]
Key = tuple[tuple[str, ...], str, str]  # The model's columns, the test set and the protocol.


@dataclass(frozen=True)
class Spread:
    """A score over runs; `deviation` is the sample standard deviation, or None for one run."""

    mean: float
    deviation: float | None


Cell = str | int | Spread | None
Table = tuple[list[str], list[list[Cell]]]  # The header and the rows.


def read_results(paths: Sequence[Path]) -> list[Result]:
    """The named result files, and those below the named folders."""
    results = {}
    for path in paths:
        if not path.is_dir():
            results[path.resolve()] = _checked(read_json(path), path)
            continue
        for file in list_files(path):
            if file.suffix != ".json" or _FRAMEWORK_LOG.search(file.as_posix()):
                continue
            content = read_json(file)
            if isinstance(content, dict) and "ODS" in content:
                results[file.resolve()] = _checked(content, file)
    if not results:
        raise InputError(f"No result files in {', '.join(map(str, paths))}. --json writes them.")
    return list(results.values())


def _checked(content: Any, path: Path) -> Result:
    if not isinstance(content, dict) or not {"ODS", "protocol", "tolerance"} <= content.keys():
        raise InputError(f"{path} is no result file: it lacks ODS, protocol or tolerance.")
    for key in content.keys() & {*SCORES, "tolerance"}:
        if not isinstance(content[key], int | float) or not math.isfinite(content[key]):
            raise InputError(f"{key} in {path} is {content[key]!r}, which is no number.")
    return {"model": path.stem} | content | {"file": path}


def results_table(results: Sequence[Result], scores: Sequence[str]) -> Table:
    """A row for each model, test set and protocol."""
    groups = group_runs(results)
    protocols = sorted({protocol for _, _, protocol in groups})
    columns = [(protocol, score) for protocol in protocols for score in scores]
    columns = [c for c in columns if any(c[0] == k[2] and c[1] in g[0] for k, g in groups.items())]
    header = [*_MODEL_COLUMNS, "Tested on", "Protocol", "Runs"]
    header += [f"{score} ({p})" if len(protocols) > 1 else score for p, score in columns]
    rows: list[list[Cell]] = []
    for (model, tested, protocol), runs in groups.items():
        cells = (_spread(runs, score) if owner == protocol else None for owner, score in columns)
        rows.append([*model, tested, protocol, len(runs), *cells])
    return header, rows


def matrix_table(results: Sequence[Result], score: str) -> Table:
    """A row for each model and training set, and a column for each test set and protocol."""
    groups = group_runs(results)
    columns = sorted({(tested, protocol) for _, tested, protocol in groups})
    header = [*_MODEL_COLUMNS, "Runs", *(f"{score} on {test} ({p})" for test, p in columns)]
    rows: list[list[Cell]] = []
    for model in dict.fromkeys(model for model, _, _ in groups):
        cells = [groups.get((model, *column), []) for column in columns]
        counts = [str(len(runs)) for runs in cells if runs]
        runs = counts[0] if len(set(counts)) == 1 else ", ".join(counts)
        rows.append([*model, runs, *(_spread(runs, score) for runs in cells)])
    return header, rows


def group_runs(results: Sequence[Result]) -> dict[Key, list[Result]]:
    """The runs that differ only in their seed, by model, test set and protocol."""
    groups: dict[Key, list[Result]] = defaultdict(list)
    for result in results:
        split = result.get("split") or "test"
        tested = str(result.get("dataset") or "") + ("" if split == "test" else f" ({split})")
        runs = groups[_model(result), tested, describe_protocol(result)]
        seed = result.get("seed")
        twin = next((run for run in runs if run.get("seed") == seed), None)
        if twin and seed is not None:
            raise InputError(
                f"{twin['file']} and {result['file']} are the same model, test and seed, so they "
                "are not two runs. Leave one out."
            )
        runs.append(result)
    return dict(sorted(groups.items()))


def _model(result: Result) -> tuple[str, ...]:
    parameters = result.get("parameters")
    return (
        str(result["model"]),
        f"{parameters / 1e6:.2f} M" if parameters else "",
        str(result.get("trained_on") or ""),
        str(result.get("steps") or ""),
        result.get("views") or {True: "yes", False: "no", None: ""}[result.get("tta")],
    )


def _spread(runs: Sequence[Result], score: str) -> Spread | None:
    if not runs or any(score not in run for run in runs):
        return None
    values = [run[score] for run in runs]
    return Spread(mean(values), stdev(values) if len(values) > 1 else None)
