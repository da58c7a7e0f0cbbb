"""Bricks, blocks and tiles, and the path that a crack takes along their joints."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from crack_mm.ops import Shape
from crack_mm.synthetic.noise import above, blur, clouds, field, log_uniform, shifted
from crack_mm.synthetic.strokes import somewhere

# BGR: red, orange and yellow brick, brown stone, concrete block, and white paint.
UNIT_COLOURS = np.array(
    [(60, 75, 150), (80, 125, 205), (125, 175, 205), (70, 95, 120), (140,) * 3, (205,) * 3]
)
TABLE = 64  # The pattern of shades and offsets repeats after this many units.


@dataclass(frozen=True)
class Bond:
    """How the units are laid. Wall coordinates are pixels along a row and then down the rows.

    Attributes:
        offsets: How far each row is shifted along itself.
        to_wall: The (3, 3) homography from the image to the wall.
    """

    length: float
    height: float
    joint: float
    offsets: np.ndarray
    to_wall: np.ndarray


def random_bond(rng: Generator, shape: Shape) -> Bond:
    height = log_uniform(rng, 14, 170)
    tiles = rng.random() < 0.2
    length = height * (rng.choice([1, 1, 2]) if tiles else rng.uniform(1.8, 3.4))
    joint = max(1.2, height * (log_uniform(rng, 0.015, 0.08) if tiles else rng.uniform(0.07, 0.25)))
    staggered = np.arange(TABLE) % 2 / 2 + rng.normal(0, rng.uniform(0, 0.12), TABLE)
    angle = rng.uniform(0, 180) if rng.random() < 0.2 else rng.normal(0, 3)
    turn = cv2.getRotationMatrix2D((0, 0), angle, 1)
    turn[:, 2] = -turn[:, :2] @ somewhere(rng, shape, 0.15)
    to_wall = np.vstack([turn, [*rng.normal(0, 0.12 / max(shape), 2), 1]])
    return Bond(length, height, joint, length * staggered * (not tiles), to_wall)


def lay_units(rng: Generator, photo: np.ndarray, bond: Bond) -> np.ndarray:
    """A wall whose units and mortar have the grain of the (H, W, 3) float32 `photo`."""
    shape = photo.shape[0], photo.shape[1]
    inset, rows, columns = _units(rng, shape, bond)
    face = above(inset, bond.joint / 2, log_uniform(rng, 1, 1.5 + bond.joint / 4))
    colour = rng.choice(UNIT_COLOURS) * rng.uniform(0.85, 1.15, 3)
    shades = rng.normal(0, log_uniform(rng, 0.02, 0.3), (TABLE, TABLE, 1))
    hues = rng.normal(0, log_uniform(rng, 0.01, 0.1), (TABLE, TABLE, 1)) * (1, 0, -1)
    units = (colour * np.exp(shades + hues)).astype(np.float32)[rows, columns]
    mottling = log_uniform(rng, 0.02, 0.2) * clouds(rng, shape, 4 + bond.height / 4, 0.8)
    units *= np.exp(mottling)[..., None]
    mortar = _mortar(rng, colour)
    wall = mortar + (units - mortar) * face[..., None]
    slope = shifted(face, rng.uniform(0, 7), 0.7 + bond.joint * rng.uniform(0.05, 0.4)) - face
    relief = rng.uniform(0, 0.55) * (1 + 0.3 * field(rng, shape, bond.height))
    light = 1 - relief * blur(slope.clip(min=0) + 0.5 * slope.clip(max=0), 0.5 + bond.joint / 15)
    grain = photo[..., 1] + 5
    return wall * (light * (grain / grain.mean()) ** rng.uniform(0.4, 1.1))[..., None]


def stepped_course(rng: Generator, shape: Shape, bond: Bond) -> np.ndarray:
    """(K, 2) corners in the image of a crack that follows the joints, and may split some units."""
    reach = min(TABLE // 2, int(max(shape) / bond.height) + 2)
    splits, lean = rng.choice([0, 0, 0.5, 1]), rng.choice([0.05, 0.5, 0.95])
    long_runs = rng.choice([0.1, 0.6])
    side = bond.joint * rng.uniform(-0.4, 0.4)  # Mortar parts from a unit more often than it tears.
    along, corners = 0.0, []
    for row in range(-reach, reach):
        if rng.random() < splits:
            along += rng.normal(0, 0.08) * bond.height
            leaves = along + rng.normal(0, 0.2) * bond.height
        else:
            offset = bond.offsets[row % TABLE]
            onward = 1 if rng.random() < lean else -1
            skipped = rng.integers(1, 4) * (rng.random() < long_runs)
            number = round((along + offset) / bond.length + onward * (0.3 + skipped))
            along = leaves = number * bond.length - offset
        corners += [(along, row * bond.height), (leaves, (row + 1) * bond.height)]
        along = leaves
    path = np.array(corners) + side
    path[:, 0] -= round(path[len(path) // 2, 0] / bond.length) * bond.length
    path = path.clip(-1.5 * max(shape), 1.5 * max(shape))
    return cv2.perspectiveTransform(path[None], np.linalg.inv(bond.to_wall))[0]


def _units(rng: Generator, shape: Shape, bond: Bond) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pixel's distance from the nearest joint's middle, and its unit's row and column."""
    y, x = np.indices(shape, np.float32)
    pixels = np.dstack([x, y])
    along, down = cv2.split(cv2.perspectiveTransform(pixels, bond.to_wall))
    rows = np.floor(down / bond.height).astype(int) % TABLE
    along = along + bond.offsets.astype(np.float32)[rows]
    columns = np.floor(along / bond.length).astype(int) % TABLE
    to_head = np.abs(along - np.round(along / bond.length) * np.float32(bond.length))
    to_bed = np.abs(down - np.round(down / bond.height) * np.float32(bond.height))
    inset = blur(np.minimum(to_head, to_bed), 0.3 + bond.joint * rng.uniform(0, 0.15))
    wear = bond.joint * log_uniform(rng, 0.02, 0.25) * clouds(rng, shape, 3 + bond.joint, 0.6)
    return inset + wear, rows, columns


def _mortar(rng: Generator, unit: np.ndarray) -> np.ndarray:
    """Pale cement, the units' own paint, or dirt."""
    pale = rng.uniform(130, 225) * np.array([rng.uniform(0.75, 1), 0.97, 1])
    painted, dirty = unit * rng.uniform(0.75, 1.1), unit.mean() * np.full(3, rng.uniform(0.12, 0.7))
    return rng.choice([pale, painted, dirty], p=[0.5, 0.22, 0.28]).astype(np.float32)
