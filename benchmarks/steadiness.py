"""How steady a model's lengths are: each photo against itself turned, darker and compressed.

python benchmarks/steadiness.py PHOTO_FOLDER... [--model NAME]
"""

import argparse
import csv
import tempfile
from pathlib import Path

import numpy as np
from measuring import run_python
from PIL import Image

from crack_mm.io.photos import read_photo
from crack_mm.survey.inputs import find_inputs

TOLERANCE = 0.08


def lengths(folder: Path, model: str) -> np.ndarray:
    out = folder.with_suffix(".out")
    run_python("-m", "crack_mm", "predict", folder, "--out", out, "--model", model)
    with (out / "images.csv").open(encoding="utf-8") as file:
        return np.array([float(row["length"]) for row in csv.DictReader(file)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--model", default="general")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        given, changed = Path(work, "given"), Path(work, "changed")
        given.mkdir()
        changed.mkdir()
        for number, item in enumerate(find_inputs(args.folders).items):
            (given / f"{number:05}{item.path.suffix}").symlink_to(item.path)
            darker = (np.rot90(read_photo(item.path)) * 0.85).round().astype(np.uint8)
            Image.fromarray(darker).save(changed / f"{number:05}.jpg", quality=85)
        before, after = lengths(given, args.model), lengths(changed, args.model)
    steady = abs(after - before) <= TOLERANCE * before
    cracked = (before > 0) | (after > 0)
    print(f"Within {TOLERANCE:.0%}: {steady.mean():.1%} of all {len(steady)} photos")
    print(f"and {steady[cracked].mean():.1%} of the {cracked.sum()} with a crack in either form")


if __name__ == "__main__":
    main()
