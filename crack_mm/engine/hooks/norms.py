"""Ending a short training with the batch statistics that testing will use."""

from typing import Any

from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from torch.nn.modules.batchnorm import _BatchNorm


@HOOKS.register_module()
class FreezeNormsHook(Hook):
    """Fixes the batch norms' statistics for the last `share` of the steps.

    An encoder's deepest features have rare, large values. A small batch's own statistics hide
    them from the decoder, which then answers them with blobs of false alarms when it is tested.
    """

    def __init__(self, share: float = 0.15) -> None:
        self.share = share

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        if runner.iter >= (1 - self.share) * runner.max_iters:
            for layer in runner.model.modules():
                if isinstance(layer, _BatchNorm):
                    layer.eval()
