"""Schedules that follow the config: its `lr`, and on resuming, its new length."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mmengine import optim
from mmseg.registry import PARAM_SCHEDULERS

from crack_mm.compat import SkipsEmptyPhases


@PARAM_SCHEDULERS.register_module()
class OneCycleLR(SkipsEmptyPhases, optim.OneCycleLR):
    """The stock cycle, which without an `eta_max` peaks at each parameter group's own `lr`."""

    def __init__(self, optimizer: Any, eta_max: Any = None, **options: Any) -> None:
        peaks = eta_max or [group["lr"] for group in optimizer.param_groups]
        super().__init__(optimizer, eta_max=peaks, **options)


@contextmanager
def refitted_schedule(runner: Any) -> Iterator[bool]:
    """Around a resume: keeps the config's rates and schedulers, and winds those on to the step.

    It gives False, and does nothing, if a scheduler goes by past scores.
    """
    wrappers, schedulers = [runner.optim_wrapper], runner.param_schedulers or []
    if isinstance(runner.optim_wrapper, optim.OptimWrapperDict):
        wrappers = list(runner.optim_wrapper.values())
        schedulers = [one for own in dict(schedulers).values() for one in own]
    if any(getattr(scheduler, "need_val_args", False) for scheduler in schedulers):
        yield False
        return
    configured = [dict(group) for wrapper in wrappers for group in wrapper.param_groups]
    yield True
    loaded = [group for wrapper in wrappers for group in wrapper.param_groups]
    for group, settings in zip(loaded, configured, strict=True):
        group.update(settings)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*`optimizer.step")
        for step in range(1, runner.iter + 1):
            ends_epoch = runner.epoch and step % (runner.iter // runner.epoch) == 0
            for scheduler in schedulers:
                if ends_epoch or not scheduler.by_epoch:
                    scheduler.step()
