"""`crack-mm predict` from end to end, on one process or on many."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from crack_mm.errors import InputError
from crack_mm.inference.predictor import Predictor
from crack_mm.io.files import as_text
from crack_mm.io.shipped import resolve_model
from crack_mm.measurement.measuring import Measuring
from crack_mm.report.summary import Summary
from crack_mm.results.folder import ResultFolder
from crack_mm.results.run import Run, Settings
from crack_mm.survey.inputs import find_inputs
from crack_mm.survey.job import Job
from crack_mm.survey.planning import list_photos, prepare, refuse_to_overwrite
from crack_mm.survey.ranks import join_ranks
from crack_mm.survey.summaries import write_summaries


@dataclass(frozen=True)
class Request:
    """The command's flags. A `threshold` of None is the model's own."""

    inputs: Sequence[Path]
    out: Path
    measuring: Measuring
    scales: Path | None
    width_classes: tuple[float, ...]
    model: str | None
    others: Sequence[str]
    encoder: str | None
    device: str | None
    backend: str
    tta: bool
    threshold: float | None
    save_maps: bool
    min_confidence: float

    @property
    def models(self) -> list[str | None]:
        return [self.model, *self.others]


def predict(request: Request) -> Summary | None:
    """Brings `out` up to date with the inputs. The first rank returns what it found."""
    inputs, folder = find_inputs(request.inputs), ResultFolder(request.out)
    measurings = inputs.measurings(request.measuring, request.scales)
    with join_ranks() as ranks, ExitStack() as stack:
        predictor = Predictor(
            request.models,
            request.device,
            tta=request.tta,
            backend=request.backend,
            encoder=request.encoder,
        )
        run = _new_run(request, predictor)
        seen = run.settings, len(inputs.items)
        if any(other != seen for other in ranks.gather(seen)):
            raise InputError("The ranks see different models or photos. Give all the same ones.")

        def start() -> Run:
            refuse_to_overwrite(folder, inputs)
            stack.enter_context(folder.owned())
            list_photos(folder, run, inputs, measurings)
            prepare(folder, run)
            return run

        run = ranks.from_first(start)
        job = Job(predictor, folder, run)
        job.do(run.entries[ranks.rank :: ranks.count])
        for failures in ranks.gather(job.failures):
            run.failures |= failures
        return None if ranks.rank else _summarise(folder, replace(run, is_finished=True))


def _summarise(folder: ResultFolder, run: Run) -> Summary:
    records = {}
    for entry in (entry for entry in run.entries if entry.label not in run.failures):
        if record := folder.record(entry):
            records[entry] = record
        else:
            run.failures[entry.label] = f"{entry.label} has no results. All ranks must share --out."
    run.failures = dict(sorted(run.failures.items()))
    summary = Summary(run, records)
    write_summaries(folder, summary)
    return summary


def _new_run(request: Request, predictor: Predictor) -> Run:
    card, threshold = predictor.card, request.threshold or predictor.threshold
    settings = Settings(
        model=str(predictor.digest),
        threshold=threshold,
        tta=request.tta,
        save_maps=request.save_maps,
        backend=request.backend,
        min_confidence=request.min_confidence,
        markers=bool(request.measuring.marker_mm),
    )
    files = ", ".join(resolve_model(name).name for name in request.models)
    about = {
        "Model": as_text(f"{card.name or 'unnamed'} ({files})"),
        "Model's SHA-256": settings.model,
        "Trained on": as_text(card.trained_on or "not recorded"),
        **({"Credits": card.credits} if card.credits else {}),
        "Threshold": f"{threshold:g}",
        "Lowest confidence kept": f"{request.min_confidence:g}",
        "Test-time augmentation": "on" if request.tta else "off",
        "Shortest crack listed": f"{request.measuring.min_length:g} px",
    }
    today = date.today().isoformat()
    return Run(settings=settings, width_classes=request.width_classes, about=about, date=today)
