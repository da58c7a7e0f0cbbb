"""`crack-mm predict` from end to end, on one process or on many."""

from collections.abc import Sequence
from pathlib import Path

from crack_mm.errors import InputError
from crack_mm.inference.predictor import Predictor
from crack_mm.io.shipped import resolve_model
from crack_mm.measurement.assembly import MIN_CONFIDENCE
from crack_mm.report.page import Summary, write_report
from crack_mm.report.table import IMAGE_COLUMNS, image_row, write_table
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
    min_confidence: float = MIN_CONFIDENCE,
    encoder: str | None = None,
) -> Summary | None:
    """Brings `out` up to date with the inputs. The first rank returns what it found."""
    items, folder = find_items(inputs), ResultFolder(out)
    with join_ranks() as ranks:
        predictor = Predictor(model, device, tta=tta, backend=backend, encoder=encoder)
        threshold = threshold or predictor.threshold
        job = Job(predictor, folder, measuring, threshold, save_maps, min_confidence)
        run = dict(model=predictor.digest, threshold=job.threshold, tta=tta, save_maps=save_maps)
        if backend != "auto":  # Each photo's record names the back end that was used.
            run["backend"] = backend
        if min_confidence != MIN_CONFIDENCE:
            run["min_confidence"] = min_confidence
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
    with (
        write_table(job.folder.root / "cracks.csv") as add_cracks,
        write_table(job.folder.root / "images.csv", IMAGE_COLUMNS) as add_image,
    ):
        for item in items:
            if item.label not in failures and (record := job.folder.read_record(item)):
                add_cracks(item.label, record["cracks"])
                add_image(item.label, [image_row(record)])
                summary.add(item.label, record)
            else:
                missing = f"{item.path} has no results here. All ranks must share the --out folder."
                message = failures.get(item.label, missing)
                summary.failures[item.label] = message.replace(str(item.path), item.label)
                add_image(item.label, [dict(verdict="failed")])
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
        **({"Credits": card.credits} if card.credits else {}),
        "Threshold": f"{job.threshold:g}",
        "Lowest confidence kept": f"{job.min_confidence:g}",
        "Test-time augmentation": "on" if job.predictor.pipeline.tta else "off",
        "Scale": f"{size[0]:g} x {size[1]:g} mm a pixel"
        if size
        else "a GeoTIFF's own, or else pixels",
        "Widths": "none: the model was trained on centre lines" if card.centrelines else "measured",
        "Shortest crack listed": f"{measuring.min_length:g} px",
    }
