"""What the benchmarks share."""

import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

REPO = Path(__file__).parents[1]
STOCK_CONFIG = Path(__file__).with_name("stock_b5.py")
# A child's peak memory starts at its parent's, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def print_machine() -> None:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    versions = ", ".join(f"{name} {version(name)}" for name in ("torch", "numpy", "pillow"))
    print(f"{model[1] if model else platform.processor()}, {os.cpu_count()} cores; {versions}")


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median time of `repeats` calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return sorted(times)[repeats // 2]


def run_python(*arguments: object) -> tuple[float, float]:
    """The seconds that a whole process takes, and the peak megabytes of it or of any one child."""
    command = [sys.executable, "-S", "-c", _MEASURE, sys.executable, *map(str, arguments)]
    taken, kilobytes = map(float, subprocess.check_output(command).split())
    return taken, kilobytes / 1024


def copy_as_another(image: Path, target: Path) -> None:
    """Photos of equal content share a preview in a survey, so the copy ends in its own name."""
    target.write_bytes(image.read_bytes() + target.name.encode())


def link_copies(source: Path, target: Path, copies: int) -> None:
    """Fills `target` with `copies` links to each file of `source`."""
    target.mkdir(parents=True)
    for path in source.iterdir():
        for copy in range(copies):
            (target / f"{copy}x{path.name}").symlink_to(path.resolve())
