"""Draws a training's loss from its logs, also if it was resumed.

python benchmarks/loss_curve.py WORK_DIR PICTURE
"""

import argparse
import json
from pathlib import Path
from statistics import mean

from matplotlib.figure import Figure

LOSSES = {"loss": "Total, with the side outputs", "decode.loss_bce_dice": "The final output"}


def read_epochs(work: Path) -> dict[int, list[dict]]:
    """Each epoch's log entries. Of a step that was done twice, the later entry counts."""
    steps = {}
    for log in sorted(work.glob("*/vis_data/scalars.json")):
        entries = map(json.loads, log.read_text().splitlines())
        steps |= {entry["step"]: entry for entry in entries if "loss" in entry}
    epochs: dict[int, list[dict]] = {}
    for step in sorted(steps):
        epochs.setdefault(steps[step]["epoch"], []).append(steps[step])
    return epochs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("picture", type=Path)
    args = parser.parse_args()
    epochs = read_epochs(args.work)
    figure = Figure(figsize=(6.4, 3.2), layout="constrained")
    axes = figure.subplots()
    for key, label in LOSSES.items():
        losses = [mean(entry[key] for entry in entries) for entries in epochs.values()]
        axes.plot(list(epochs), losses, label=label)
        print(f"{label}: {losses[0]:.3f} in the first epoch, {losses[-1]:.3f} in the last")
    axes.set(xlabel="Epoch", ylabel="Training loss", ylim=(0, None), xlim=(0, max(epochs)))
    axes.grid(color="0.9")
    axes.legend()
    figure.savefig(args.picture, dpi=120)


if __name__ == "__main__":
    main()
