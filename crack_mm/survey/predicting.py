"""`crack-mm predict` from end to end, on one process or on many."""

from collections.abc import Sequence
from pathlib import Path

from crack_mm.errors import InputError
from crack_mm.inference.predictor import Predictor
from crack_mm.io.starter import resolve_model
from crack_mm.report.page import Summary, write_report
from crack_mm.report.table import write_cracks_csv
from crack_mm.survey.folder import Item, ResultFolder, find_items
from crack_mm.survey.job import Job
from crack_mm.survey.measuring import Measuring
from crack_mm.survey.ranks import join_ranks


def predict(
    inputs: Sequence[Path],
    out: Path,
    measuring: Measuring,
    model: str | None = None,
    device: str | None = None,
    backend: str = "auto",
    tta: bool = False,
    threshold: float | None = None,
    save_maps: bool = False,
) -> Summary | None:
    """Brings `out` up to date with the inputs. The first rank returns what it found."""
    items, folder = find_items(inputs), ResultFolder(out)
    with join_ranks() as ranks:
        predictor = Predictor(model, device, tta=tta, backend=backend)
        job = Job(predictor, folder, measuring, threshold or predictor.threshold, save_maps)
        run = dict(model=predictor.digest, threshold=job.threshold, tta=tta, save_maps=save_maps)
        if backend != "auto":  # Each photo's record names the back end that was used.
            run["backend"] = backend
        if ranks.rank == 0 and (shelf := folder.open_for(run, items)):
            print(f"Results of another model, setting or photo were moved to {shelf}.")
        if any(other != (run, len(items)) for other in ranks.gather((run, len(items)))):
            raise InputError("The ranks see different models or photos. Give all the same ones.")
        job.run(items[ranks.rank :: ranks.count])
        failures = {k: v for part in ranks.gather(job.failures) for k, v in part.items()}
    if ranks.rank:
        return None
    return _summarise(job, items, failures, _describe(job, resolve_model(model)))


def _summarise(
    job: Job, items: Sequence[Item], failures: dict[str, str], settings: dict[str, str]
) -> Summary:
    summary = Summary(settings, job.measuring.class_names)
    with write_cracks_csv(job.folder.root / "cracks.csv") as add_rows:
        for item in items:
            if item.label not in failures and (record := job.folder.read_record(item)):
                add_rows(item.label, record["cracks"])
                summary.add(item.label, record)
            else:
                missing = f"{item.path} has no results here. All ranks must share the --out folder."
                summary.failures[item.label] = failures.get(item.label, missing).replace(
                    str(item.path), item.label
                )
    summary.settings["Back end"] = "; ".join(sorted(summary.backends))
    write_report(job.folder.root / "report.html", summary)
    return summary


def _describe(job: Job, model: Path) -> dict[str, str]:
    card, measuring = job.predictor.card, job.measuring
    size = measuring.mm_per_px
    return {
        "Model": f"{card.name or 'unnamed'} ({model.name})",
        "Model's SHA-256": str(job.predictor.digest),
        "Trained on": card.trained_on or "not recorded",
        "Threshold": f"{job.threshold:g}",
        "Test-time augmentation": "on" if job.predictor.pipeline.tta else "off",
        "Scale": f"{size[0]:g} x {size[1]:g} mm a pixel"
        if size
        else "a GeoTIFF's own, or else pixels",
        "Widths": "none: the model was trained on centre lines" if card.centrelines else "measured",
        "Shortest crack listed": f"{measuring.min_length:g} px",
    }
