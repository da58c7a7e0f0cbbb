"""Surveys with known cracks, found by a model that marks whatever is dark."""

import csv
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
from PIL import Image

from crack_mm.inference.card import ModelCard
from crack_mm.inference.pipeline import Pipeline
from tests.layouts import save

SHAPE = (160, 240)
LENGTHS = [200, 120]


def wall(seed=0, shape=SHAPE):
    """Two level cracks, 4 and 2 px wide, on rows 40 and 100."""
    photo = np.random.default_rng(seed).integers(150, 160, (*shape, 1), np.uint8).repeat(3, axis=2)
    photo[38:42, 20:220] = photo[99:101, 60:180] = 16
    return photo


def ink_predictor(models, device=None, **_):
    """The model `bold` marks every crack wider and longer."""
    (model,) = models

    def run(images, many):
        for image in images:
            marks = (image.max(axis=2) < 80).astype(np.float32)
            yield cv2.dilate(marks, np.ones((3, 31), np.uint8)) if model == "bold" else marks

    card = ModelCard(name=str(model))
    pipeline = Pipeline(SimpleNamespace(run=run), card)
    return SimpleNamespace(card=card, pipeline=pipeline, threshold=0.5, digest=model, backend="ink")


def use_ink(monkeypatch):
    monkeypatch.setattr("crack_mm.survey.predicting.Predictor", ink_predictor)
    monkeypatch.setattr("crack_mm.survey.predicting.resolve_model", lambda name: Path(str(name)))


def table(name="cracks", folder="out"):
    with Path(folder, f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def lengths(image, folder="out"):
    return [round(float(row["length"])) for row in table(folder=folder) if row["image"] == image]


def paint(path, length, colour=255):
    """Leaves one crack in a mask."""
    mask = np.zeros((*np.asarray(Image.open(path)).shape[:2], 3), np.uint8)
    mask[130:134, 10 : 10 + length] = colour
    save(Path(path), mask)
