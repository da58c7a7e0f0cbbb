"""Transforms that build the general model's scenes, on a generated surface or on a real photo."""

from typing import Any

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from crack_mm.datasets.transforms.augmenting import CRACK_TRIES, next_generator
from crack_mm.datasets.transforms.painting import to_bytes
from crack_mm.ops import CRACK
from crack_mm.ops.geometry import SYMMETRIES, apply_symmetry, resize_photo, resize_target
from crack_mm.ops.thinning import thin
from crack_mm.synthetic.camera import recoloured, through_lens
from crack_mm.synthetic.fractures import FractureStyle, paint_fracture
from crack_mm.synthetic.joints import course_along_joints
from crack_mm.synthetic.masonry import lay_units, random_bond, stepped_course
from crack_mm.synthetic.noise import blur, log_uniform


@TRANSFORMS.register_module()
class RandomView(BaseTransform):
    """Cuts a square of `size` from `img` and `gt_seg_map`, from near or far, under any symmetry.

    Unlike `RandomZoomCrop`, it mirrors the label with the photo where that is too small, so a
    distant view of a small photo still fills the square.

    Args:
        zoom: The range of magnification, drawn evenly on a log scale.
        slant: The most that one axis is shortened by, as on a road that leads away.
        on_crack: The share of squares that are drawn again until they hold a crack.
    """

    def __init__(
        self, size: int, zoom: tuple[float, float], slant: float = 1.3, on_crack: float = 0
    ) -> None:
        self.size = size
        self.zoom = zoom
        self.slant = slant
        self.on_crack = on_crack

    def transform(self, results: dict) -> dict:
        rng = next_generator()
        zooms = log_uniform(rng, *self.zoom) / rng.permutation([1, log_uniform(rng, 1, self.slant)])
        window = self._window(rng, results["gt_seg_map"], np.ceil(self.size / zooms).astype(int))
        photo, target = results["img"][window], results["gt_seg_map"][window]
        rows, columns = (target.shape * zooms).round().clip(1, self.size).astype(int).tolist()
        symmetry = rng.integers(SYMMETRIES).item()
        photo, target = resize_photo(photo, (rows, columns)), resize_target(target, (rows, columns))
        pad = 0, self.size - rows, 0, self.size - columns
        for key, pixels in (("img", photo), ("gt_seg_map", _with_bold_lines(target))):
            square = cv2.copyMakeBorder(pixels, *pad, cv2.BORDER_REFLECT)
            results[key] = apply_symmetry(square, symmetry)
        return results | dict(img_shape=(self.size, self.size))

    def _window(
        self, rng: np.random.Generator, target: np.ndarray, sides: np.ndarray
    ) -> tuple[slice, slice]:
        for _ in range(CRACK_TRIES if rng.random() < self.on_crack else 1):
            top, left = rng.integers((target.shape - sides).clip(min=0) + 1)
            window = slice(top, top + sides[0]), slice(left, left + sides[1])
            if (target[window] == CRACK).any():
                break
        return window


def _with_bold_lines(target: np.ndarray) -> np.ndarray:
    """Widens what shrinking left 1 px wide to about the width of a painted hairline's mask."""
    if not (target == CRACK).any():
        return target
    lines = blur(thin(target == CRACK).astype(np.float32), 0.8) > 0.2
    return np.where(lines, np.uint8(CRACK), target)


@TRANSFORMS.register_module()
class RandomColour(BaseTransform):
    """Gives `img` another shade and hue.

    Args:
        grain: The range of the factor on its contrast: smoother and rougher surfaces.
    """

    def __init__(self, grain: tuple[float, float] = (0.6, 1.6)) -> None:
        self.grain = grain

    def transform(self, results: dict) -> dict:
        photo = recoloured(next_generator(), results["img"].astype(np.float32), self.grain)
        return results | dict(img=to_bytes(photo))


@TRANSFORMS.register_module()
class RandomLens(BaseTransform):
    """Lights `img` unevenly, blurs or sharpens it, and adds noise. Some photos turn grey."""

    def transform(self, results: dict) -> dict:
        photo = through_lens(next_generator(), results["img"].astype(np.float32))
        return results | dict(img=to_bytes(photo))


@TRANSFORMS.register_module()
class PaintMasonry(BaseTransform):
    """Turns a crack-free `img` into bricks or tiles.

    Args:
        along_joints: The share of walls for which it writes `crack_course`, a path along the
            joints that `PaintFractures` then follows, and `joint_width`.
    """

    def __init__(self, along_joints: float = 0.7) -> None:
        self.along_joints = along_joints

    def transform(self, results: dict) -> dict:
        rng = next_generator()
        shape = results["img"].shape[:2]
        bond = random_bond(rng, shape)
        results["img"] = to_bytes(lay_units(rng, results["img"].astype(np.float32), bond))
        if rng.random() < self.along_joints:
            results.update(crack_course=stepped_course(rng, shape, bond), joint_width=bond.joint)
        return results


@TRANSFORMS.register_module()
class FollowJoints(BaseTransform):
    """Writes `crack_course` and `joint_width`, as `PaintMasonry` does, if `img` shows real joints.

    Args:
        prob: The share of photos that are searched.
    """

    def __init__(self, prob: float = 0.6) -> None:
        self.prob = prob

    def transform(self, results: dict) -> dict:
        rng = next_generator()
        if rng.random() >= self.prob:
            return results
        course = course_along_joints(rng, results["img"].astype(np.float32))
        if course is None:
            return results
        return results | dict(crack_course=course, joint_width=log_uniform(rng, 3, 12))


@TRANSFORMS.register_module()
class PaintFractures(BaseTransform):
    """Paints cracks on `img`, and adds them to `gt_seg_map`. They vary more than `PaintCracks`'.

    It reads `crack_course` and `joint_width`, if an earlier step wrote them.

    Args:
        prob: The share of photos that get any.
        style: The fields of `crack_mm.synthetic.fractures.FractureStyle`.
    """

    def __init__(self, prob: float = 0.8, **style: Any) -> None:
        self.prob = prob
        self.style = FractureStyle(**style)

    def transform(self, results: dict) -> dict:
        rng = next_generator()
        if rng.random() >= self.prob:
            return results
        photo, target = results["img"].astype(np.float32), results["gt_seg_map"].copy()
        if "crack_course" in results:
            joint = results["joint_width"]
            # Unless it is much darker than the other joints, nobody could tell it from them.
            style = FractureStyle((1.2 + joint / 6, 2 + 1.2 * joint), faint=0, pale=0, filled=0)
            target[paint_fracture(rng, photo, style, results["crack_course"])] = CRACK
        else:
            for _ in range(1 + (rng.random() < 0.2)):
                target[paint_fracture(rng, photo, self.style)] = CRACK
        return results | dict(img=to_bytes(photo), gt_seg_map=target)
