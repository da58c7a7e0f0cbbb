"""`crack-mm check` at two sizes, and training on 20-megapixel photos.

python benchmarks/data.py DEEPCRACK_FOLDER
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from measuring import REPO, link_copies, print_machine, run_python, seconds
from mmengine.registry import init_default_scope
from mmengine.runner import Runner
from train_step import time_steps

from crack_mm.engine.config import load_config
from crack_mm.io.images import write_image
from crack_mm.io.photos import read_photo
from crack_mm.synthetic.pavement import cracked_pavement

CONFIG = REPO / "configs/crack/custom.py"


def time_check(root: Path, scratch: Path) -> None:
    for folder in ("train_img", "train_lab", "test_img", "test_lab"):
        link_copies(root / folder, scratch / "tenfold" / folder, 10)
    for name, data in {"as downloaded": root, "ten times over": scratch / "tenfold"}.items():
        flags = ["--dataset", "deepcrack", "--allow-partial", "--sheet", scratch / "sheet.png"]
        elapsed, _ = run_python("-m", "crack_mm", "check", data, *flags)
        print(f"check, {name}: {elapsed:.1f} s")


def time_large_photos(scratch: Path) -> None:
    photo, mask = cracked_pavement(np.random.default_rng(0), (912, 1368), cracks=4)
    write_image(scratch / "one/images/a.jpg", np.tile(photo, (4, 4, 1)))
    write_image(scratch / "one/masks/a.png", np.tile(mask, (4, 4)))
    decoding = seconds(lambda: read_photo(scratch / "one/images/a.jpg"), 3)
    print(f"decoding one 5472x3648 photo: {decoding * 1e3:.0f} ms")
    for photos in (25, 50):
        root = scratch / f"large{photos}"
        for kind in ("images", "masks"):
            link_copies(scratch / "one" / kind, root / kind, photos)
        print(f"an epoch of {photos} such photos: ", end="", flush=True)
        _, peak = run_python(__file__, root, "--load-an-epoch")
        print(f"{(root / 'rate').read_text()}, {peak:.0f} MB in the largest process")

    step, waiting, _ = time_steps(CONFIG, scratch / "one", "dataset_settings.holdout=0")
    print(f"training on one: {step:.2f} s a step, {waiting:.1%} waiting for data")


def load_an_epoch(root: Path) -> None:
    init_default_scope("mmseg")
    cfg = load_config(CONFIG, {"train_dataloader.dataset.data_root": str(root)})
    loader = Runner.build_dataloader(cfg.train_dataloader, seed=0)
    elapsed = seconds(lambda: sum(1 for _ in loader))
    (root / "rate").write_text(f"{elapsed / len(loader.dataset) * 1e3:.1f} ms a crop")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--load-an-epoch", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.load_an_epoch:
        return load_an_epoch(args.root)
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        time_check(args.root, Path(scratch))
        time_large_photos(Path(scratch))


if __name__ == "__main__":
    main()
