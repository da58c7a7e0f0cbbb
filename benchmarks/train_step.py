"""A training step through `tools/train.py`, data loading included: fast path against float32.

python benchmarks/train_step.py CFD_FOLDER [--config CONFIG]
"""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import mean, median

from measuring import REPO, print_machine, run_python

WARM_UP = 3


def time_steps(config: Path, root: Path, *options: str) -> tuple[float, float, float]:
    """The median seconds of a step, the share of time spent waiting for data, and peak MB."""
    options = (
        "train_cfg.max_epochs=1",
        "model.backbone.pretrained=False",
        "default_hooks.logger.interval=1",
        "log_processor.window_size=1",
        *options,
    )
    with tempfile.TemporaryDirectory() as work:
        flags = ["--data-root", root, "--work-dir", work, "--cfg-options", *options]
        _, peak = run_python(REPO / "tools/train.py", config, *flags)
        lines = next(Path(work).rglob("scalars.json")).read_text().splitlines()
    steps = [step for step in map(json.loads, lines) if "loss" in step][WARM_UP:]
    times = [step["time"] for step in steps]
    return median(times), mean(step["data_time"] for step in steps) / mean(times), peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--config", type=Path, default=REPO / "configs/crack/effb0_cfd.py")
    parser.add_argument("--steps", type=int, default=10)
    args = parser.parse_args()
    print_machine()
    samples = f"train_dataloader.dataset.indices={8 * (args.steps + WARM_UP)}"
    times = {}
    for name, fast in {"plain float32": False, "fast path": True}.items():
        times[name], waiting, peak = time_steps(
            args.config, args.root, samples, f"model.fast={fast}"
        )
        print(f"{name}: {times[name]:.2f} s a step, {waiting:.1%} waiting for data, {peak:.0f} MB")
    print(f"ratio: {times['plain float32'] / times['fast path']:.2f}")


if __name__ == "__main__":
    main()
