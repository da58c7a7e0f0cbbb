"""Photos whose cracks have a known width and length. Points are complex: x + iy."""

import cv2
import numpy as np

from crack_mm.measurement.markers import marker_cells

SIDE = 384


def surface(shape, rng, texture=None):
    if texture is None:
        grain = cv2.GaussianBlur(rng.standard_normal(shape), (0, 0), 1.5)
        return np.repeat(160 + 3 * grain[..., None] / grain.std(), 3, axis=2)
    missing = [(0, max(0, side - own)) for side, own in zip(shape, texture.shape, strict=False)]
    return np.pad(texture, [*missing, (0, 0)], "reflect")[: shape[0], : shape[1]].astype(float)


def photographed(scene, blur, quality=90):
    pixels = cv2.GaussianBlur(scene, (0, 0), blur).round().clip(0, 255).astype(np.uint8)
    return cv2.imdecode(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 1)


def painted_crack(width, rng, texture=None, darkness=None, mask_width=None):
    """A gently winding crack at any angle, and a mask that is too wide, as a model's is."""
    grid = np.arange(SIDE) + 1j * np.arange(SIDE)[:, None] - complex(*rng.uniform(190, 194, 2))
    local = grid * np.exp(1j * rng.uniform(0, np.pi))
    bend = local.real / (20 + 2 * width)
    distance = (local.imag - 5 * np.sin(bend)) / np.hypot(1, 5 * np.cos(bend) / (20 + 2 * width))
    covered = (np.minimum(distance + 0.5, width / 2) - np.maximum(distance - 0.5, -width / 2)).clip(
        0
    )
    along = abs(local.real) < 150
    darkness = darkness or rng.uniform(0.85, 0.95)
    scene = surface(grid.shape, rng, texture) * (1 - darkness * covered * along)[..., None]
    mask_width = mask_width or width + rng.uniform(2, 5)
    mask = (abs(distance - rng.uniform(-0.5, 0.5)) < mask_width / 2) & along
    return photographed(scene, rng.uniform(0.5, 1.3), int(rng.integers(75, 96))), mask


def marked_wall(degrees, rng, texture=None):
    """A photo from `degrees` aside of a 50 mm marker and a crack, its mask, and its millimetres."""
    per_mm, shape = 4, (1800, 2400)
    wall, crack = surface(shape, rng, texture).astype(np.uint8), np.zeros(shape, np.uint8)
    cells = np.pad(marker_cells(int(rng.integers(50))), 1, constant_values=255) // 255 * 215 + 20
    large = cells.repeat(100, axis=0).repeat(100, axis=1)
    marker = cv2.resize(large, None, fx=1 / 3, fy=1 / 3, interpolation=cv2.INTER_AREA)
    wall[500 : 500 + len(marker), 600 : 600 + len(marker)] = marker[..., None]
    points = np.array([(700, 1150), (1100, 1050), (1450, 1200), (1750, 800)])
    cv2.polylines(wall, [points], False, (20, 20, 20), 5, cv2.LINE_AA)
    cv2.polylines(crack, [points], False, 255, 9)

    axis = np.exp(1j * rng.uniform(0, 2 * np.pi))
    turn = cv2.Rodrigues(np.radians(degrees) * np.array([axis.real, axis.imag, 0]))[0]
    placed = np.c_[turn[:, :2], turn @ (-1200, -900, 0) + (0, 0, 2400)]
    view = np.array([(1500, 0, 800), (0, 1500, 600), (0, 0, 1)]) @ placed
    photo, mask = (
        cv2.warpPerspective(layer, view, (1600, 1200), borderMode=cv2.BORDER_REPLICATE)
        for layer in (cv2.GaussianBlur(wall, (0, 0), 0.8), crack)
    )
    length = (np.linalg.norm(np.diff(points, axis=0), axis=1).sum() + 9) / per_mm
    return photographed(photo.astype(float), 0.7), mask > 127, length
