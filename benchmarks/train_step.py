"""A training step through `tools/train.py`, data loading included, beside stock MMSegmentation.

python benchmarks/train_step.py CFD_FOLDER [--config CONFIG] [--steps N]

The stock rows are always of B5, under MMSegmentation's own script; see `stock_b5.py`.
"""

import argparse
import json
import tempfile
from importlib.util import find_spec
from pathlib import Path
from statistics import mean, median

from measuring import REPO, STOCK_CONFIG, print_machine, print_row, run_python

from crack_mm.devices import choose_device, describe_device

WARM_UP = 5
OUR_SCRIPT = REPO / "tools/train.py"
STOCK_SCRIPT = Path(find_spec("mmseg").origin).parent / ".mim/tools/train.py"


def time_steps(command: list, settings: list[str]) -> tuple[float, float, float]:
    """The median seconds of a step, the share of time spent waiting for data, and peak MB."""
    with tempfile.TemporaryDirectory() as work:
        _, peak = run_python(*command, "--work-dir", work, "--cfg-options", *settings)
        lines = next(Path(work).rglob("scalars.json")).read_text().splitlines()
    steps = [step for step in map(json.loads, lines) if "loss" in step][WARM_UP:]
    times = [step["time"] for step in steps]
    return median(times), mean(step["data_time"] for step in steps) / mean(times), peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--config", type=Path, default=REPO / "configs/crack/effb5_cfd.py")
    parser.add_argument("--steps", type=int, default=10, help="at most 66")
    args = parser.parse_args()
    print_machine()
    shared = [
        f"train_dataloader.dataset.data_root={args.root}",
        f"train_dataloader.dataset.indices={8 * (args.steps + WARM_UP)}",
        "train_cfg.max_epochs=1",
        "model.backbone.pretrained=False",
        "default_hooks.logger.type=LoggerHook",
        "default_hooks.logger.interval=1",
        "log_processor.window_size=1",
    ]
    ours, stock = [OUR_SCRIPT, args.config], [STOCK_SCRIPT, STOCK_CONFIG]
    rows = {"Fast path": (ours, []), "Plain float32": (ours, ["model.fast=False"])}
    rows["Stock"] = stock, []
    if (device := choose_device()) != "cpu":
        rows["Stock, --amp"] = [*stock, "--amp"], []
    print_row(describe_device(device), "A step, ms", "Waiting for data", "Peak MB", "Ratio")
    times = []
    for name, (command, settings) in rows.items():
        taken, waiting, peak = time_steps(command, shared + settings)
        times.append(taken)
        print_row(
            name, f"{1000 * taken:.1f}", f"{waiting:.0%}", round(peak), f"{taken / times[0]:.2f}"
        )


if __name__ == "__main__":
    main()
