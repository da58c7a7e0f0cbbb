"""Other colours, light and cameras for a photo. All take and give (H, W, 3) float32 BGR."""

import cv2
import numpy as np
from numpy.random import Generator

from crack_mm.synthetic.noise import blur, field, log_uniform, shifted


def recoloured(rng: Generator, photo: np.ndarray, grain: tuple[float, float]) -> np.ndarray:
    """The same surface in another shade and hue, with its contrast times a factor in `grain`."""
    mean = np.array(cv2.mean(photo)[:3], np.float32) + 2
    relative = ((photo + 2) / mean) ** np.float32(log_uniform(rng, *grain))
    hue = (mean / mean.mean()) ** rng.uniform(0, 1.2)
    hue *= np.exp(rng.normal(0, 0.25 if rng.random() < 0.2 else 0.025, 3))
    return relative * (rng.uniform(80, 230) * hue / hue.max()).astype(np.float32)


def through_lens(rng: Generator, photo: np.ndarray) -> np.ndarray:
    """Uneven light, blur and noise, and then the sharpening that phones and drones apply."""
    shape = photo.shape[0], photo.shape[1]
    light = rng.uniform(0.75, 1.15) * np.exp(rng.uniform(0, 0.15) * field(rng, shape, 200))
    photo = photo * light[..., None]
    if rng.random() < 0.3:
        photo = blur(photo, log_uniform(rng, 0.4, 1.1))
    if rng.random() < 0.08:  # The camera moved.
        photo = (photo + shifted(photo, rng.uniform(0, 7), rng.uniform(1, 2))) / 2
    photo += log_uniform(rng, 0.3, 3) * field(rng, shape, 1)[..., None]
    if rng.random() < 0.35:
        soft = blur(photo, rng.uniform(0.9, 2.2))
        photo += log_uniform(rng, 0.3, 2) * (photo - soft)
    if rng.random() < 0.12:
        photo = cv2.cvtColor(cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    return photo
