"""Work on many files at once, with a progress bar on a terminal."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

from crack_mm.errors import InputError, listing

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each thread holds a decoded image, so this also bounds the memory.
MAX_THREADS = 8
SECONDS_BETWEEN_LINES = 10


def cpu_threads() -> int:
    """The cores that this process may use; launchers share them out with `OMP_NUM_THREADS`."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (asked.isdecimal() and int(asked)) or cores or 1


def map_ahead(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, on threads that keep only a few items ahead of the caller."""
    threads = min(MAX_THREADS, cpu_threads())
    running: deque = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


@contextmanager
def progress_bar(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function that any thread can call with the amount of work that it has done.

    In a log there is no bar, but a line once in a while.
    """
    console = Console(stderr=True)
    last_line = time.monotonic()

    def advance(amount: int) -> None:
        nonlocal last_line
        bar.advance(task, amount)
        if not console.is_terminal and time.monotonic() - last_line > SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            console.print(f"{description}: {bar.tasks[0].percentage:.0f}%")

    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(description, total=total)
        yield advance


def map_files(
    work: Callable[[Item], Result], items: Sequence[Item], description: str
) -> tuple[dict[int, Result], list[str]]:
    """The results by position in `items`, and the message of each item that was refused.

    Going on after a bad file lets the user mend all of them in one round.
    """

    def attempt(item: Item) -> Result | InputError:
        try:
            return work(item)
        except InputError as error:
            return InputError(str(error))  # The traceback would keep the pixels alive.

    outcomes = []
    with progress_bar(description, len(items)) as advance:
        for outcome in map_ahead(attempt, items):
            outcomes.append(outcome)
            advance(1)
    results = {i: got for i, got in enumerate(outcomes) if not isinstance(got, InputError)}
    return results, [str(got) for got in outcomes if isinstance(got, InputError)]


def map_all_files(
    work: Callable[[Item], Result], items: Sequence[Item], description: str
) -> list[Result]:
    """The results in order, or one error that names every item that was refused."""
    results, refusals = map_files(work, items, description)
    if refusals:
        raise InputError(f"{len(refusals)} of {len(items)} cannot be used:\n{listing(refusals)}")
    return list(results.values())
