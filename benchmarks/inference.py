"""Prediction speed on this machine's CPU or GPU, against plain float32 and against the peer.

python benchmarks/inference.py [--lite CHECKPOINT] [--b5 CHECKPOINT] [--compiled] [--cfd FOLDER]

The peer is segmentation_models.pytorch's U-Net: `pip install segmentation_models_pytorch`. Each row
runs in a process of its own. A model that is not named has random weights. `--compiled` adds rows
for torch.compile, and `--cfd` times `tools/test.py`.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from contenders import PEERS, SIZES, write_model
from measuring import REPO, print_machine, print_row, run_python, seconds
from torch.utils.flop_counter import FlopCounterMode

from crack_mm import Predictor
from crack_mm.devices import choose_device, describe_device
from crack_mm.io.files import read_json
from crack_mm.precision import has_native_bfloat16

OURS = {"b5": "effb5_cfd", "lite": "lite_cfd"}
RATIOS = [
    ("b5 fast", "b5 plain"),
    ("b5 fast", "peer-b5 plain"),
    ("b5 fast", "peer-b5 fast"),
    ("b5 fast", "stock-b5 plain"),
    ("b5 fast-tta", "b5 plain-tta"),
    ("lite fast", "peer-resnet34 plain"),
    ("lite fast", "peer-resnet34 fast"),
]


def run_row(model: object, way: str, work: Path) -> dict:
    """Runs with an empty cache, and then again to time a later start."""
    command = [Path(__file__).with_name("contenders.py"), model, way, work]
    _, peak = run_python(*command, time.time())
    row = read_json(work / "row.json") | dict(peak=peak, map=np.load(work / "map.npy"))
    if way == "fast" and model not in PEERS:
        run_python(*command, time.time(), "start-only")
        row["later"] = read_json(work / "row.json")["start"]
    return row


def print_rows(rows: dict[str, dict]) -> None:
    print(f"Milliseconds an image on {describe_device(choose_device())}")
    print_row("", "Back end", "First, s", "Cached, s", *SIZES, "Singly", "Peak MB", "Difference")
    for name, row in rows.items():
        plain = rows[f"{name.split()[0]} plain{'-tta' * name.endswith('tta')}"]
        rates = [f"{1000 * row[k]:.1f}" if k in row else "" for k in (*SIZES, "singly")]
        starts = [f"{row[key]:.1f}" if key in row else "" for key in ("start", "later")]
        difference = abs(row["map"] - plain["map"]).max()
        print_row(name, row["backend"], *starts, *rates, round(row["peak"]), f"{difference:.0e}")
    for ours, other in RATIOS:
        print(f"{ours} against {other}: {rows[other]['512x512'] / rows[ours]['512x512']:.2f}")


def print_floor(model: Path, reached: float) -> None:
    """The time that the plain network's multiplications take at the best matrix rate."""
    backend = Predictor(model, fast=False).pipeline.backend
    network, device = backend.network, backend.device
    with FlopCounterMode(display=False) as counter:
        network(torch.zeros(1, 512, 512, 3, device=device))
    side = 8192 if device.type == "cuda" else 2048
    kind = torch.bfloat16 if has_native_bfloat16(device) else torch.float32
    matrix = torch.ones(side, side, dtype=kind, device=device)
    rate = side**3 / seconds(lambda: (matrix @ matrix)[0, 0].item(), 7)
    floor = counter.get_total_flops() / 2 / rate
    print(f"B5's floor at {rate / 1e9:.0f} GMAC/s in {kind}: {floor:.3g} s; we take {reached:.3g}")


def print_commands(models: dict[str, Path], cfd: Path, work: Path) -> None:
    flags = "--data-root", cfd, "--work-dir", work, "--cfg-options"
    print_row("tools/test.py", "Plain", "First", "Cached")
    for name, config in OURS.items():
        os.environ["XDG_CACHE_HOME"] = str(work / name)
        command = REPO / "tools/test.py", config, models[name], *flags
        taken = (run_python(*command, f"model.fast={fast}")[0] for fast in (False, True, True))
        print_row(config, *(f"{one:.1f} s" for one in taken))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in (*OURS, "cfd"):
        parser.add_argument(f"--{name}", type=Path)
    parser.add_argument("--compiled", action="store_true")
    args = parser.parse_args()
    print_machine()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        os.environ["XDG_CACHE_HOME"] = os.environ["TORCHINDUCTOR_CACHE_DIR"] = folder
        models = {n: getattr(args, n) or write_model(c, work / f"{n}.pth") for n, c in OURS.items()}
        ways = ["plain", "fast", *["compiled"] * args.compiled]
        plan = [(name, way) for name in (*OURS, *PEERS) for way in ways]
        plan += [("stock-b5", "plain"), ("b5", "plain-tta"), ("b5", "fast-tta")]
        rows = {f"{name} {way}": run_row(models.get(name, name), way, work) for name, way in plan}
        print_rows(rows)
        single = rows["peer-b5 plain"]["singly"] / rows["b5 fast"]["singly"]
        print(f"A single call of b5 fast against peer-b5 plain: {single:.2f}")
        print_floor(models["b5"], rows["b5 fast"]["512x512"])
        if args.cfd:
            print_commands(models, args.cfd, work)


if __name__ == "__main__":
    main()
