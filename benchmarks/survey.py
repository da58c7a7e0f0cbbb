"""`crack-mm predict` on many photos and on very large ones, and the effect of tiles.

python benchmarks/survey.py CFD_FOLDER MODEL [PART...]

The parts are tiles, photos, geotiff and slide. MODEL should be trained on CFD.
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import rasterio
from measuring import copy_as_another, print_machine, run_python, seconds

from crack_mm import Predictor
from crack_mm.evaluation.scorer import Scorer
from crack_mm.io.masks import read_mask_values
from crack_mm.io.photos import read_photo

TEST = range(73, 119)


def photo_paths(cfd: Path) -> list[Path]:
    return [cfd / "image" / f"{number:03}.jpg" for number in TEST]


def mosaic(images: list[np.ndarray], side: int) -> np.ndarray:
    rows, columns = -(-side // 320), -(-side // 480)
    strips = (
        np.hstack([images[(r * columns + c) % len(images)] for c in range(columns)])
        for r in range(rows)
    )
    return np.vstack(list(strips))[:side, :side]


def predict(inputs: Path, model: Path, work: Path) -> tuple[float, float]:
    shutil.rmtree(work / "out", ignore_errors=True)
    return run_python("-m", "crack_mm", "predict", inputs, "--model", model, "--out", work / "out")


def tiles(cfd: Path, model: Path, work: Path) -> None:
    photos = list(map(read_photo, photo_paths(cfd)))
    labels = [read_mask_values(cfd / "groundTruth" / f"{n:03}.mat") // 255 for n in TEST]
    scorer, predictor = Scorer("relaxed", 2), Predictor(model)

    def ods(maps: list[np.ndarray], targets: list[np.ndarray]) -> float:
        counts = [scorer.count(m, t, m > 0.5) for m, t in zip(maps, targets, strict=True)]
        return scorer.summarise(counts)["ODS"]

    fast, plain = list(predictor.map(photos)), list(Predictor(model, fast=False).map(photos))
    flipped = np.mean((np.array(fast) > 0.5) != (np.array(plain) > 0.5))
    moved = ods(fast, labels) - ods(plain, labels)
    print(f"Fast path: ODS moves by {moved:+.1e}; {flipped:.5%} of mask pixels differ")
    photo, label = mosaic(photos, 2400), np.ascontiguousarray(mosaic(labels, 2400))
    tiled = predictor(photo)
    one_tile = replace(predictor.card, tile=(2400, 2400))
    whole = next(replace(predictor.pipeline, card=one_tile).maps([photo]))
    print(f"Mosaic: ODS {ods([tiled], [label]):.4f} in tiles, {ods([whole], [label]):.4f} whole")


def photos(cfd: Path, model: Path, work: Path) -> None:
    (work / "in").mkdir()
    for number in range(500):
        copy_as_another(photo_paths(cfd)[number % len(TEST)], work / "in" / f"{number}.jpg")
    decoded, predictor = list(map(read_photo, (work / "in").iterdir())), Predictor(model)
    list(predictor.map(decoded[:10]))
    bare = seconds(lambda: sum(1 for _ in predictor.map(decoded)))
    whole, peak = predict(work / "in", model, work)
    print(
        f"500 photos: bare {bare:.1f} s, command {whole:.1f} s ({bare / whole:.0%}), {peak:.0f} MB"
    )


def write_geotiff(path: Path, block: np.ndarray, side: int) -> Path:
    """A square of `side` that repeats a (4000, 4000, 3) `block`."""
    place = dict(crs="EPSG:32633", transform=rasterio.Affine(0.001, 0, 5e5, 0, -0.001, 5e6))
    layout = dict(height=side, width=side, count=3, dtype="uint8", tiled=True)
    with rasterio.Env(GDAL_CACHEMAX=1 << 27), rasterio.open(path, "w", **layout, **place) as file:
        for top, left in 4000 * np.indices((side // 4000,) * 2).reshape(2, -1).T:
            file.write(block.transpose(2, 0, 1), window=((top, top + 4000), (left, left + 4000)))
    return path


def geotiff(cfd: Path, model: Path, work: Path) -> None:
    block, rates = mosaic(list(map(read_photo, photo_paths(cfd))), 4000), []
    Predictor(model)  # Fills the cache.
    for side in (4000, 20000):
        taken, peak = predict(write_geotiff(work / "a.tif", block, side), model, work)
        rates.append(taken / side**2)
        print(
            f"{side} px: {taken:.1f} s, {peak:.0f} MB; {rates[-1] / rates[0]:.2f}x the time a pixel"
        )
        taken, peak = run_python("-m", "crack_mm", "measure", work / "out/masks")
        print(f"  measure alone: {taken:.1f} s, {peak:.0f} MB")


def slide(cfd: Path, model: Path, work: Path) -> None:
    """Against mmseg's own method, with its usual windows and with ours."""
    import torch
    from mmengine import ConfigDict

    photo, predictor = mosaic(list(map(read_photo, photo_paths(cfd))), 8192), Predictor(model)
    ours = seconds(lambda: predictor(photo))
    segmentor = Predictor(model, fast=False).pipeline.backend.network.segmentor
    data = dict(inputs=[torch.tensor(photo).permute(2, 0, 1).flip(0)])
    inputs = segmentor.data_preprocessor(data)["inputs"]
    for side in (predictor.card.tile[0], 512):
        windows = ConfigDict(crop_size=(side, side), stride=(side - 64, side - 64))
        segmentor.test_cfg = windows
        stock = seconds(lambda: segmentor.slide_inference(inputs, [{}]).cpu())
        print(f"8192 px: {ours:.1f} s against {stock:.1f} s with {windows}: {stock / ours:.1f}x")


if __name__ == "__main__":
    print_machine()
    for part in (tiles, photos, geotiff, slide):
        if part.__name__ in sys.argv[3:] or not sys.argv[3:]:
            with tempfile.TemporaryDirectory() as folder:
                part(Path(sys.argv[1]), Path(sys.argv[2]), Path(folder))
