"""The scorer as an MMSegmentation metric."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mmengine.evaluator import BaseMetric
from mmseg.registry import METRICS

from crack_mm.errors import InputError
from crack_mm.evaluation.scorer import ImageCounts, Scorer
from crack_mm.ops import CRACK, IGNORE
from crack_mm.ops.predictions import crack_probability


@METRICS.register_module()
class CrackMetric(BaseMetric):
    """ODS, OIS, cODS and AIU, and exact scores at the model's own threshold.

    It takes models with one output channel or two. `protocol`, `tolerance` and `thresholds` are
    those of `Scorer`. `collect_device="gpu"` gathers through the process group, also between
    CPUs. The stock default goes through files, which nodes may not share.
    """

    default_prefix = ""

    def __init__(
        self,
        protocol: str = "relaxed",
        tolerance: float | None = None,
        thresholds: Sequence[float] | None = None,
        collect_device: str = "gpu",
        prefix: str | None = None,
    ) -> None:
        super().__init__(collect_device=collect_device, prefix=prefix)
        self.scorer = Scorer(protocol, tolerance, thresholds)
        self.curve: dict[str, list[float]] = {}  # Too long to be logged among the scores.

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        # Exactly one record for each image: the framework cuts the sampler's padding by position.
        for sample in data_samples:
            probability = crack_probability(sample["seg_logits"]["data"]).cpu().numpy()
            target = sample["gt_sem_seg"]["data"][0].byte().cpu().numpy()
            _check(probability, target, sample.get("img_path", "an image"))
            mask = sample["pred_sem_seg"]["data"][0].bool().cpu().numpy()
            self.results.append(self.scorer.count(probability, target, mask))

    def compute_metrics(self, results: list[ImageCounts]) -> dict[str, Any]:
        self.curve = self.scorer.curve(results)
        return self.scorer.summarise(results)


def _check(probability: np.ndarray, target: np.ndarray, name: str) -> None:
    if probability.shape != target.shape:
        raise InputError(
            f"The prediction for {name} is {probability.shape}, but its label is {target.shape}. "
            "Load the label after any resizing in the test pipeline."
        )
    if not np.isfinite(probability).all():
        raise InputError(f"The prediction for {name} is not finite: the weights are broken.")
    if ((target > CRACK) & (target != IGNORE)).any():
        raise InputError(f"The label of {name} has classes besides 0 and 1. Use LoadCrackLabel.")
