"""Guo and Hall's parallel thinning, as in MATLAB's `bwmorph` and `skimage.morphology.thin`.

Those sweep the whole image in every pass. Cracks cover little of it and scoring thins a map at
every threshold, so this visits only the pixels whose neighbourhood has changed.
"""

import numpy as np

# (row, column) steps to the eight neighbours, anticlockwise from the east.
_NEIGHBOURS = np.array([(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)])


def _removable(side: int) -> np.ndarray:
    """For each of the 256 neighbourhoods, whether the pass from `side` (0 or 4) removes it."""
    x = [(np.arange(256) >> bit % 8) & 1 for bit in range(12)]
    corners = range(0, 8, 2)
    crossings = sum((1 - x[i]) & (x[i + 1] | x[i + 2]) for i in corners)
    occupied = np.minimum(
        sum(x[i] | x[i + 1] for i in corners), sum(x[i + 1] | x[i + 2] for i in corners)
    )
    sheltered = (x[side + 1] | x[side + 2] | (1 - x[side + 7])) & x[side]
    return (crossings == 1) & (occupied >= 2) & (occupied <= 3) & (sheltered == 0)


_PASSES = (_removable(0), _removable(4))


def thin(mask: np.ndarray) -> np.ndarray:
    """The 1 px, 8-connected centre lines of a (H, W) boolean mask."""
    padded = np.zeros((mask.shape[0] + 2, mask.shape[1] + 2), bool)
    padded[1:-1, 1:-1] = mask
    pixels = padded.ravel()
    steps = _NEIGHBOURS @ (padded.shape[1], 1)
    active = np.flatnonzero(pixels)
    while active.size:
        removed = []
        for removable in _PASSES:
            around = active[:, None] + steps
            gone = removable[np.packbits(pixels[around], bitorder="little")] & pixels[active]
            pixels[active[gone]] = False
            removed.append(around[gone].ravel())
            active = _still_set(pixels, np.concatenate([active, removed[-1]]))
        active = _still_set(pixels, np.concatenate(removed))
    return padded[1:-1, 1:-1]


def _still_set(pixels: np.ndarray, indices: np.ndarray) -> np.ndarray:
    kept = np.sort(indices[pixels[indices]])
    return kept[np.diff(kept, prepend=-1) > 0]
