"""What water and age leave on a wall. Kinds yield layers, as in `distractors`."""

import numpy as np
from numpy.random import Generator

from crack_mm.ops import Shape
from crack_mm.synthetic.marks import BLACK, RUST, WHITE, Layers, distance_across, stripes
from crack_mm.synthetic.noise import above, blur, clouds, field, log_uniform, shifted
from crack_mm.synthetic.strokes import cover_of, crossing, even


def runs(rng: Generator, shape: Shape) -> Layers:
    """Streaks that rain leaves: dirt, rust or lime. Some have a darker tide mark at their edge."""
    meander = log_uniform(rng, 0.3, 4) * field(rng, shape, log_uniform(rng, 10, 50))
    bands = stripes(rng, distance_across(rng, shape) + meander, log_uniform(rng, 2.5, 30))
    streaks = above(bands, rng.uniform(0.5, 0.9), log_uniform(rng, 0.05, 0.4))
    fading = above(clouds(rng, shape, 120, 0.5), rng.uniform(-1, 0.5), 2)
    yield rng.uniform(0.1, 0.5) * streaks * fading, rng.choice([BLACK, BLACK, RUST, WHITE])
    if rng.random() < 0.4:
        yield rng.uniform(0.1, 0.4) * fading * (streaks - blur(streaks, 2.5)).clip(0), BLACK


def peeling(rng: Generator, shape: Shape) -> Layers:
    """Patches where paint or render has come off, with a hint of shadow at their edge."""
    patches = clouds(rng, shape, log_uniform(rng, 15, 120), rng.uniform(0.3, 0.7))
    cover = blur(above(patches, rng.uniform(0.4, 1.5), 0.03), 0.6)
    yield rng.uniform(0.25, 0.6) * cover, rng.uniform(40, 240) * rng.uniform(0.85, 1.1, 3)
    shadow = (shifted(cover, rng.uniform(0, 7), rng.uniform(1, 3)) - cover).clip(0)
    yield rng.uniform(0, 0.45) * shadow, BLACK


def ledge(rng: Generator, shape: Shape) -> Layers:
    """The rough edge of a later pour or a repair: a step, whose shadow fades on one side."""
    wobble = log_uniform(rng, 0.5, 14) * clouds(rng, shape, log_uniform(rng, 20, 70), 0.3)
    across = distance_across(rng, shape) + wobble
    beyond = above(across, 0, 1.5)
    rough = 1 + rng.uniform(0.2, 0.8) * clouds(rng, shape, log_uniform(rng, 3, 12), 0.8)
    yield rng.uniform(0.1, 0.4) * beyond * rough.clip(0, 2), rng.choice([BLACK, WHITE])
    fading = 1 - above(across, 0, 2 * log_uniform(rng, 4, 40))
    yield rng.uniform(0.3, 1.2) * beyond * fading, BLACK


def veins(rng: Generator, shape: Shape) -> Layers:
    """Faint wisps all over, as in marble or trowelled plaster. None runs far."""
    size = log_uniform(rng, 10, 50)
    swirls = clouds(rng, shape, size, rng.uniform(0.2, 0.6))
    lines = 1 - above(np.abs(swirls), 1.6 / size, 3 / size)
    patches = above(field(rng, shape, rng.uniform(8, 20)), rng.uniform(0.3, 1.2), 1)
    cover = blur(lines * patches, rng.uniform(0.6, 1.6))
    yield log_uniform(rng, 0.06, 0.3) * cover, BLACK if rng.random() < 0.7 else WHITE


def pores(rng: Generator, shape: Shape) -> Layers:
    """Blow holes and flakes of cast concrete, in clusters, and often drawn out one way."""
    holes = field(rng, shape, log_uniform(rng, 2, 9), stretch=log_uniform(rng, 1, 4))
    cover = above(holes + 0.5 * field(rng, shape, 60), rng.uniform(1.8, 3), 0.4)
    yield rng.uniform(0.15, 0.7) * cover, BLACK


def smears(rng: Generator, shape: Shape) -> Layers:
    """Long, soft trails, pale or dark: chalk, a spill, a dragged hose."""
    width = log_uniform(rng, 3, 14)
    path = crossing(rng, shape, max(shape) * rng.uniform(0.6, 2.5), 10, rng.uniform(0.1, 0.8))
    cover = blur(cover_of([even(path, width)], shape), 1 + width / 4)
    pale = rng.random() < 0.6
    yield rng.uniform(0.08, 0.5 if pale else 0.25) * cover, WHITE if pale else BLACK


WEATHERING = (runs, peeling, ledge, veins, pores, smears)
