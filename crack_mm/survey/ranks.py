"""The processes that torchrun has started on one job."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

from crack_mm.errors import InputError

Result = TypeVar("Result")

PATIENCE = timedelta(days=7)  # One rank may have an orthomosaic to do when the others are done.


@dataclass(frozen=True)
class Ranks:
    rank: int = 0
    count: int = 1

    def gather(self, value: Any) -> list[Any]:
        """Every rank's `value`, once all have come this far."""
        values = [value] * self.count
        if self.count > 1:
            from torch import distributed

            distributed.all_gather_object(values, value)
        return values

    def from_first(self, work: Callable[[], Result]) -> Result:
        """What `work` gives on the first rank. If that is refused, all ranks stop."""
        outcome: Any = None
        try:
            outcome = None if self.rank else work()
        except (InputError, OSError) as error:
            outcome = error
        outcome = self.gather(outcome)[0]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome


@contextmanager
def join_ranks() -> Iterator[Ranks]:
    # A cluster may set WORLD_SIZE for a whole session; only a launcher sets LOCAL_RANK.
    if os.environ.get("WORLD_SIZE", "1") == "1" or "LOCAL_RANK" not in os.environ:
        yield Ranks()
        return
    import torch

    torch.distributed.init_process_group("gloo", timeout=PATIENCE)
    try:
        yield Ranks(torch.distributed.get_rank(), torch.distributed.get_world_size())
    finally:
        # torch 2.1 holds the GIL while it waits for gloo's threads, which need it to free the last
        # exchange's tensors. Sleeping hands it to them first.
        time.sleep(0.2)
        torch.distributed.destroy_process_group()
