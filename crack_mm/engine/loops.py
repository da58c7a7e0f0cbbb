"""Validation and testing through the pipeline, registered in `mmseg.registry.LOOPS`."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

from mmengine.model import BaseTTAModel
from mmengine.runner import Runner, TestLoop, ValLoop
from mmseg.registry import LOOPS

from crack_mm.engine.adversarial import AdversarialTrainLoop
from crack_mm.engine.config import adopt
from crack_mm.engine.resolve import Flags, resolve
from crack_mm.engine.runner import CrackRunner, bare_model, check_unseen
from crack_mm.inference.backends import Runtime
from crack_mm.inference.card import ModelCard
from crack_mm.inference.ensemble import Ensemble, combine
from crack_mm.inference.network import TorchBackend, predict_batch
from crack_mm.inference.pipeline import Pipeline
from crack_mm.io.files import file_digest
from crack_mm.io.shipped import resolve_model
from crack_mm.models import MultiScaleTTA

LOOPS.register_module(module=AdversarialTrainLoop)


@LOOPS.register_module()
class CrackValLoop(ValLoop):
    """Validates any segmentor on tiles, as it will later predict."""

    def run_iter(self, idx: int, data_batch: dict) -> None:
        model = bare_model(self.runner.model)
        _run_batch(self, "val", Pipeline(TorchBackend(model), ModelCard.of(model)), idx, data_batch)


@LOOPS.register_module()
class CrackTestLoop(TestLoop):
    """Tests on the back end that `Predictor` would choose; its arguments are described there.

    Args:
        others: Files of models whose maps are averaged with those of the config's model.
    """

    pipeline: Pipeline | Ensemble | None = None

    def __init__(
        self,
        runner: Runner,
        dataloader: Any,
        evaluator: Any,
        backend: str = "auto",
        compiled: bool = False,
        others: Sequence[str] = (),
    ) -> None:
        if not isinstance(runner, CrackRunner):  # MMSegmentation's test.py ignores `runner_type`.
            dataloader = resolve(adopt(runner.cfg), Flags()).test_dataloader
        if isinstance(evaluator, dict) and evaluator.get("type") == "CrackMetric":
            evaluator.pop("keep_results", None)  # These two are that script's --out.
            if folder := evaluator.pop("output_dir", None):
                runner.register_hook(dict(type="SaveResultsHook", out_dir=folder))
        super().__init__(runner, dataloader, evaluator)
        device = str(bare_model(runner.model).data_preprocessor.device)
        self.runtime = Runtime(device, backend, runner.cfg.model.get("fast", True), compiled)
        self.others = list(map(resolve_model, others))

    def run_iter(self, idx: int, data_batch: dict) -> None:
        wrapper = self.runner.model
        is_ours = isinstance(wrapper, MultiScaleTTA) and hasattr(data_batch["inputs"][0], "shape")
        if isinstance(wrapper, BaseTTAModel) and not is_ours:  # The loader makes the views.
            return super().run_iter(idx, data_batch)
        if idx == 0:  # Only now has a hook swapped in averaged weights.
            self.pipeline = self._start(wrapper, is_ours)
            self.runner.logger.info(f"Predicting with {self.pipeline.backend_name}.")
        return _run_batch(self, "test", self.pipeline, idx, data_batch)

    def _start(self, wrapper: Any, tta: bool) -> Pipeline | Ensemble:
        model = bare_model(wrapper)
        card = wrapper.card if tta else ModelCard.of(model)
        card = replace(card, model=card.with_config(self.runner.cfg).model)
        members = [Pipeline(self.runtime.start(deepcopy(model), card), card, tta)]
        for path in self.others:
            backend, card = self.runtime.open_file(path, file_digest(path), None)
            check_unseen(card, self.dataloader.dataset.metainfo, path)
            members.append(Pipeline(backend, card, tta))
        return combine(members)


def _run_batch(loop: Any, stage: str, pipeline: Any, idx: int, data_batch: dict) -> None:
    batch = dict(batch_idx=idx, data_batch=data_batch)
    loop.runner.call_hook(f"before_{stage}_iter", **batch)
    outputs = predict_batch(pipeline, data_batch)
    loop.evaluator.process(data_samples=outputs, data_batch=data_batch)
    loop.runner.call_hook(f"after_{stage}_iter", **batch, outputs=outputs)
