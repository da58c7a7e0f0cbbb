"""Every command as a whole process, on a small and on a large input.

python benchmarks/commands.py CFD_FOLDER
"""

import os
import sys
import tempfile
from itertools import product
from pathlib import Path

from contenders import write_model
from measuring import copy_as_another, print_machine, print_row, run_python

REPORTS = ("pdf", "html", "dxf", "geojson")


def main(cfd: Path) -> None:
    from crack_mm.io.images import write_image
    from crack_mm.io.masks import read_mask_values

    for label in (cfd / "groundTruth").iterdir():
        write_image(Path("one/masks", f"{label.stem}.png"), read_mask_values(label))
        Path("one/images").mkdir(exist_ok=True)
        Path("one/images", f"{label.stem}.jpg").symlink_to(cfd / "image" / f"{label.stem}.jpg")
    for kind in ("images", "masks"):
        Path("ten", kind).mkdir(parents=True)
        for path, copy in product(Path("one", kind).iterdir(), range(10)):
            copy_as_another(path, Path("ten", kind, f"{copy}x{path.name}"))
    write_model("effb5_cfd", Path("b5.pth"))
    lite = "lite_cfd --data-root CFD --work-dir w"
    steps = "--cfg-options train_cfg.max_epochs=1 train_dataloader.dataset.indices="
    commands = [
        "--help",
        "predict --model starter one/images/001.jpg --out first",
        "predict --model starter ten/images --out many --save-maps",
        "predict --model starter one/images/001.jpg --out later",
        "predict --model starter ten/images --out many --save-maps",
        "measure one/masks/001.png",
        "measure ten/masks",
        "measure ten/masks --photos ten/images",
        "predict one/images/001.jpg --out general_first",
        "predict one/images/001.jpg --out general_later",
        "predict one/images --out general_many",
        "predict one/images --out both --with starter",
        *(f"report {out} {out}.{kind}" for out in ("later", "many") for kind in REPORTS),
        "marker marker.pdf --marker-mm 50",
        "fetch",
        "check one",
        "check ten",
        "score one/masks one/masks --json 1.json",
        "score many/maps ten/masks --json 2.json",
        "table 1.json",
        "table 1.json 2.json --plot curves.png",
        "export starter a.safetensors a.onnx",
        "export b5.pth b.safetensors b.onnx",
        f"train {lite} {steps}8",
        f"train {lite} {steps}568",
        f"test {lite} w/epoch_1.pth --cfg-options test_dataloader.dataset.indices=1",
        f"test {lite} w/epoch_1.pth --tta",
        f"repeat lite_cfd --data-root CFD --work-dir r --seeds 2 {steps}8",
        "demo",
    ]
    Path("CFD").symlink_to(cfd)
    for command in commands:
        taken, peak = run_python("-m", "crack_mm", *command.split())
        print_row(f"`{command}`", f"{taken:.1f} s", f"{peak:.0f} MB")


if __name__ == "__main__":
    print_machine()
    root = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["XDG_CACHE_HOME"] = str(Path(folder, "cache"))
        main(root)
