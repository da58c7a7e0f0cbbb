"""Training and testing, from a config's name to the result."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from mmengine.model import BaseTTAModel

from crack_mm.compat import check_stack
from crack_mm.devices import describe_device
from crack_mm.engine.config import load_config
from crack_mm.engine.launch import launched
from crack_mm.engine.resolve import Flags, resolve
from crack_mm.engine.runner import CrackRunner, bare_model
from crack_mm.errors import blaming_config
from crack_mm.evaluation.metric import CrackMetric
from crack_mm.evaluation.scorer import describe_scores
from crack_mm.inference.ensemble import Ensemble, joint_card
from crack_mm.io.files import write_json
from crack_mm.ops.views import describe_views


def train(config: Path, flags: Flags) -> CrackRunner:
    """Runs the config's schedule."""
    with _running(config, flags) as runner:
        runner.train()
    return runner


def evaluate(config: Path, flags: Flags, json_file: Path | None = None) -> dict[str, Any]:
    """The scores of a checkpoint on the config's test set, with what they were measured on."""
    with _running(config, flags) as runner:
        result = runner.test() | _provenance(runner)
        if runner.rank == 0 and "ODS" in result:
            print(f"{result['dataset']}, {result['split']}: {describe_scores(result)}")
        if runner.rank == 0 and json_file:
            for metric in runner.test_evaluator.metrics:
                if isinstance(metric, CrackMetric):
                    result["curve"] = metric.curve
            write_json(json_file, result, keep_earlier=True)
    return result


@contextmanager
def _running(config: Path, flags: Flags) -> Iterator[CrackRunner]:
    loaded = load_config(config)
    check_stack()
    typed = [loaded.to_dict(), flags.options, [key.split(".") for key in flags.options]]
    with blaming_config(typed):
        cfg = resolve(loaded, flags)
        with launched(cfg):
            runner = CrackRunner.from_resolved(cfg)
            runner.logger.info(
                f"Running {Path(cfg.filename).stem}, of {_parameters(runner) / 1e6:.1f} M "
                f"parameters, on {describe_device(cfg.device)}."
            )
            runner.logger.info(f"The whole config is in the log: {runner.logger.log_file}")
            yield runner


def _parameters(runner: CrackRunner) -> int:
    return sum(weights.numel() for weights in bare_model(runner.model).parameters())


def _provenance(runner: CrackRunner) -> dict[str, Any]:
    tested = runner.test_dataloader.dataset.metainfo
    pipeline: Any = getattr(runner.test_loop, "pipeline", None)
    members = pipeline.members if isinstance(pipeline, Ensemble) else [pipeline]
    own = replace(
        runner.loaded_card, name=runner.loaded_card.name or Path(runner.cfg.filename).stem
    )
    card = joint_card([own, *(member.card for member in members[1:])])
    views = None
    if pipeline and pipeline.tta:
        views = " + ".join(describe_views(m.card.scales, m.card.symmetries) for m in members)
    return dict(
        model=card.name,
        parameters=_parameters(runner) if len(members) == 1 else None,
        trained_on=card.trained_on,
        seed=card.seed,
        steps=card.steps,
        dataset=tested.get("name"),
        split=tested.get("split"),
        tta=isinstance(runner.model, BaseTTAModel),
        views=views,
        backend=pipeline.backend_name if pipeline else "PyTorch",
        hardware=describe_device(runner.cfg.device),
        checkpoint=" + ".join([runner.cfg.load_from, *runner.cfg.test_cfg.get("others", ())]),
    )
