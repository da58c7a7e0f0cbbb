"""The views of test-time augmentation, on (C, H, W) tensors."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from torch import Tensor
from torch.nn import functional as F

Shape = tuple[int, int]


class View(NamedTuple):
    """A size, and then an element of D4 as `crack_mm.ops.geometry.apply_symmetry` numbers them."""

    shape: Shape
    symmetry: int = 0


def scaled_shapes(shape: Sequence[int], scales: Sequence[float]) -> list[Shape]:
    return [(max(1, round(shape[0] * s)), max(1, round(shape[1] * s))) for s in scales]


def list_views(shapes: Iterable[Shape], symmetries: Sequence[int]) -> list[View]:
    """Every size under every symmetry; sorted, so that rounding in the sum is always the same."""
    return sorted(View(shape, symmetry) for shape in shapes for symmetry in symmetries)


def show(image: Tensor, view: View) -> Tensor:
    resized = _resize(image, view.shape)
    mirrored = resized.flip(2) if view.symmetry >= 4 else resized
    return mirrored.rot90(view.symmetry % 4, (1, 2)) if view.symmetry % 4 else mirrored


def average_views(maps: Iterable[Tensor], views: Sequence[View], shape: Sequence[int]) -> Tensor:
    """The mean of the views' probabilities, each brought back to the image's `shape`."""
    restored = (_resize(_turn_back(m, v.symmetry), shape) for m, v in zip(maps, views, strict=True))
    return (sum(restored, next(restored)) / len(views)).clamp(0, 1)


def _turn_back(image: Tensor, symmetry: int) -> Tensor:
    turned = image.rot90(-(symmetry % 4), (1, 2)) if symmetry % 4 else image
    return turned.flip(2) if symmetry >= 4 else turned


def _resize(image: Tensor, shape: Sequence[int]) -> Tensor:
    if tuple(image.shape[1:]) == tuple(shape):
        return image
    return F.interpolate(image[None], tuple(shape), mode="bilinear", antialias=True)[0]
