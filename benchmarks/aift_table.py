"""The table of docs/aift.md: trains what is missing, and scores each variant on CFD's test split.

python benchmarks/aift_table.py CFD_FOLDER [--work-dir DIR] [--only NAME ...]

`full` is the paper's size and schedule. It needs a GPU, so it runs only when it is named.
"""

import argparse
from pathlib import Path

import numpy as np
from measuring import REPO, run_python

from crack_mm.io.files import read_json
from crack_mm.io.maps import read_map
from crack_mm.io.work_dir import last_checkpoint

UNTRAINED = ["train_cfg.max_epochs=0"]
VARIANTS = {
    "total": ("aift_cfd_quick", []),
    "reconstruction": ("aift_cfd_quick_reconstruction", []),
    "atcl": ("aift_cfd_quick_atcl", []),
    "paper": ("aift_cfd_quick_paper", []),
    "untrained": ("aift_cfd_quick", UNTRAINED),
    "full": ("aift_cfd", []),
    "median": ("median_cfd", []),
    "median_pixelwise": ("median_cfd_pixelwise", []),
}


def row(name: str, root: Path, work: Path) -> str:
    stem, options = VARIANTS[name]

    def run(command: str, *flags: object, more: tuple[str, ...] = ()) -> None:
        overrides = ["--cfg-options", *options, *more] if options or more else []
        config = REPO / "configs" / "aift" / f"{stem}.py"
        run_python("-m", "crack_mm", command, config, *flags, "--work-dir", work, *overrides)

    if not last_checkpoint(work):
        run("train", "--data-root", root)
    checkpoint = last_checkpoint(work)
    for protocol in ("boundary", "relaxed"):
        flags = ["--protocol", protocol, "--json", work / f"{protocol}.json"]
        run("test", checkpoint, "--data-root", root, *flags)
    boundary, relaxed = (read_json(work / f"{p}.json") for p in ("boundary", "relaxed"))

    sound = work / "sound"
    sound.mkdir(exist_ok=True)
    for photo in root.glob("image/20[1-8].jpg"):
        (sound / photo.name).write_bytes(photo.read_bytes())
    dataset = ("type=CrackFreeDataset", "split=train")
    more = tuple(f"test_dataloader.dataset.{setting}" for setting in dataset)
    run("test", checkpoint, "--data-root", sound, "--out", work / "out", more=more)
    marked = np.mean([read_map(path) > 0 for path in (work / "out" / "masks").iterdir()])

    scores = [
        relaxed["AIU"],
        boundary["ODS"],
        boundary["OIS"],
        relaxed["ODS"],
        relaxed["OIS"],
        relaxed["F1"],
    ]
    return f"| {name} | {' | '.join(f'{score:.3f}' for score in scores)} | {marked:.2%} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--work-dir", type=Path, default=Path("work_dirs/aift_table"))
    quick = [name for name in VARIANTS if name != "full"]
    parser.add_argument("--only", nargs="+", choices=VARIANTS, default=quick)
    args = parser.parse_args()
    print("| | AIU | boundary ODS | OIS | relaxed ODS | OIS | exact F1 | marked on 201-208 |")
    for name in args.only:
        print(row(name, args.root, args.work_dir / name), flush=True)


if __name__ == "__main__":
    main()
