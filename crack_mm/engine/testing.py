"""Testing a checkpoint from a loaded config."""

from pathlib import Path
from typing import Any

from mmengine.config import Config

from crack_mm.engine.config import drop_stages
from crack_mm.engine.launch import describe_hardware, launched
from crack_mm.engine.runner import CrackRunner, bare_model
from crack_mm.errors import InputError
from crack_mm.evaluation.scorer import describe_scores
from crack_mm.io.files import write_json


def evaluate(
    cfg: Config,
    checkpoint: Path,
    launcher: str = "none",
    tta: bool = False,
    out_dir: Path | None = None,
    show_dir: Path | None = None,
    json_file: Path | None = None,
) -> dict[str, Any]:
    """The scores of a checkpoint on the config's test set, with what they were measured on."""
    if not cfg.get("test_dataloader"):
        raise InputError(f"{cfg.filename} has no test set. Name one with --dataset.")
    drop_stages(cfg, "train", "val")
    cfg.update(load_from=str(checkpoint), resume=False)
    if out_dir or show_dir:
        _save_results(cfg, out_dir, show_dir)
    _use_predictor(cfg)
    with launched(cfg, launcher):
        if tta:
            _wrap_in_tta(cfg)
        runner = CrackRunner.from_cfg(cfg)
        result = runner.test() | _provenance(runner, checkpoint, tta)
        if runner.rank == 0 and "ODS" in result:
            print(f"{result['dataset']}, {result['split']}: {describe_scores(result)}")
        if runner.rank == 0 and json_file:
            write_json(json_file, result)
    return result


def _use_predictor(cfg: Config) -> None:
    hooks = cfg.get("custom_hooks") or []
    is_fast_unet = cfg.model.type == "DeepSupEncoderDecoder" and cfg.model.get("fast", True)
    if is_fast_unet and not any(hook["type"] == "PredictorHook" for hook in hooks):
        cfg.custom_hooks = [*hooks, dict(type="PredictorHook")]


def _wrap_in_tta(cfg: Config) -> None:
    if "tta_model" not in cfg:
        raise InputError("--tta needs `tta_model = dict(type='MultiScaleTTA', scales=[...])`.")
    # Ours makes its own views, so a test pipeline that a child config changed stays in force.
    if cfg.tta_model.type != "MultiScaleTTA":
        cfg.test_dataloader.dataset.pipeline = cfg.tta_pipeline
    cfg.model = dict(cfg.tta_model, module=cfg.model)


def _save_results(cfg: Config, out_dir: Path | None, show_dir: Path | None) -> None:
    metrics = cfg.test_evaluator if isinstance(cfg.test_evaluator, list) else [cfg.test_evaluator]
    hook = dict(
        type="SaveResultsHook",
        out_dir=out_dir and str(out_dir),
        show_dir=show_dir and str(show_dir),
        tolerance=metrics[0].get("tolerance") or 0,
    )
    cfg.custom_hooks = [*(cfg.get("custom_hooks") or []), hook]


def _provenance(runner: CrackRunner, checkpoint: Path, tta: bool) -> dict[str, Any]:
    tested = runner.test_dataloader.dataset.metainfo
    trained, card = runner.checkpoint_meta, runner.checkpoint_card
    return dict(
        model=card.name or Path(runner.cfg.filename).stem,
        parameters=sum(weights.numel() for weights in bare_model(runner.model).parameters()),
        trained_on=card.trained_on,
        seed=trained.get("seed"),
        steps=trained.get("iter"),
        dataset=tested.get("name"),
        split=tested.get("split"),
        tta=tta,
        hardware=describe_hardware(),
        checkpoint=str(checkpoint),
    )
