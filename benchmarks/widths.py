"""Widths and lengths against known ones.

python benchmarks/widths.py GAUGE_CSV TEXTURE_FOLDER [PART...]

The parts are gauge, generated, markers and time. The textures are photos without cracks.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from measuring import REPO, print_row, seconds

import crack_mm
from crack_mm.io.listing import list_files
from crack_mm.io.photos import read_photo

sys.path.insert(0, str(REPO))
from tests.scenes import marked_wall, painted_crack


def gauge(table: Path, textures: list[np.ndarray]) -> None:
    """Each profile is drawn out into a line, under a mask of 5 px around its darkest value."""
    errors = defaultdict(list)
    with table.open() as file:
        for row in csv.DictReader(file):
            profile = np.array(row["intensities"].split(), float)
            photo = np.tile(np.pad(profile, 16, "edge"), (96, 1)).round().astype(np.uint8)
            middle = 16 + 12 + int(profile[12:20].argmin())
            mask = np.zeros(photo.shape, bool)
            mask[:, middle - 2 : middle + 3] = True
            (crack,) = crack_mm.measure(mask, photo)
            error = (crack.mean_width or 0) - float(row["width_mm"]) / float(row["mm_per_px"])
            for name in (row["structure"], "All"):
                within = abs(error) <= (crack.width_uncertainty or 0)
                errors[name].append((abs(error), error, within, crack.unresolved))
    print_row("Structure", "Lines", "Mean error, px", "Bias", "Within uncertainty", "Cannot tell")
    for name, own in errors.items():
        print_row(name, len(own), *(f"{mean:.3f}" for mean in np.mean(own, axis=0)))


def generated(table: Path, textures: list[np.ndarray], cases: int = 60) -> None:
    rng = np.random.default_rng(0)
    print_row("Width, px", "Told", "Within 0.25 px or 8%", "Bias", "Mean error", "In uncertainty")
    for width in (0.3, 0.5, 0.8, 1.1, 1.6, 2.1, 3, 4, 6, 10, 20, 40, 60):
        told = []
        for _ in range(cases):
            photo, mask = painted_crack(width, rng, textures[rng.integers(len(textures))])
            crack = crack_mm.measure(mask, photo)[0]
            if not crack.unresolved:
                error = crack.mean_width - width
                near = abs(error) <= max(0.25, 0.08 * width)
                told.append((near, error, abs(error), abs(error) <= crack.width_uncertainty))
        means = np.mean(told, axis=0) if told else []
        print_row(width, f"{len(told) / cases:.2f}", *(f"{mean:.2f}" for mean in means))


def markers(table: Path, textures: list[np.ndarray]) -> None:
    rng = np.random.default_rng(0)
    print_row("Degrees aside", "Mean error of length", "Largest", "Within uncertainty")
    for degrees in (0, 20, 35):
        found = []
        for _ in range(20):
            photo, mask, length = marked_wall(degrees, rng, textures[rng.integers(len(textures))])
            crack = crack_mm.measure(mask, photo, marker_mm=50)[0]
            error = abs(crack.length - length)
            found.append((error / length, error <= crack.length_uncertainty))
        errors, within = np.transpose(found)
        print_row(degrees, f"{errors.mean():.2%}", f"{errors.max():.2%}", f"{within.mean():.0%}")


def time(table: Path, textures: list[np.ndarray]) -> None:
    photo, mask = painted_crack(2, np.random.default_rng(0), textures[0])
    for rows, columns in ((8, 10), (25, 32)):
        large, marks = np.tile(photo, (rows, columns, 1)), np.tile(mask, (rows, columns))
        taken = seconds(lambda: crack_mm.measure(marks, large), 3)  # noqa: B023
        print(f"{marks.size / 1e6:.0f} megapixels, {rows * columns} cracks: {taken:.2f} s")


if __name__ == "__main__":
    photos = [read_photo(path) for path in list_files(Path(sys.argv[2]))]
    for part in (gauge, generated, markers, time):
        if part.__name__ in sys.argv[3:] or not sys.argv[3:]:
            part(Path(sys.argv[1]), photos)
