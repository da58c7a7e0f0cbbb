"""Work on many files at once, with a progress bar on a terminal."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from crack_mm.errors import InputError, listing

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each thread holds a decoded image, so this also bounds the memory.
MAX_THREADS = 8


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

    console = Console(stderr=True)
    with ThreadPoolExecutor(min(MAX_THREADS, os.cpu_count() or 1)) as pool:
        pending = pool.map(attempt, items)
        hidden = not console.is_terminal
        outcomes = list(
            track(pending, description, len(items), console=console, transient=True, disable=hidden)
        )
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
