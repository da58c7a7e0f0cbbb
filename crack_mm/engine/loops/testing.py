"""Testing under MMSegmentation's own `test.py`, which ignores a config's `runner_type`."""

from typing import Any

from mmengine.runner import Runner, TestLoop
from mmseg.registry import LOOPS

from crack_mm.engine.shorthands import complete_loader


@LOOPS.register_module()
class CrackTestLoop(TestLoop):
    """Gives the loader the config's `data_root`, and makes that script's `--out` work."""

    def __init__(self, runner: Runner, dataloader: Any, evaluator: Any, fp16: bool = False) -> None:
        if isinstance(dataloader, dict):
            complete_loader(dataloader, runner.cfg, {})
        if isinstance(evaluator, dict) and evaluator.get("type") == "CrackMetric":
            evaluator.pop("keep_results", None)
            if folder := evaluator.pop("output_dir", None):
                runner.register_hook(dict(type="SaveResultsHook", out_dir=folder))
        super().__init__(runner, dataloader, evaluator, fp16)
