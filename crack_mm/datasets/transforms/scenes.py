"""Transforms that paint walls and their cracks, on a generated surface or on a real photo."""

from typing import Any

import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS

from crack_mm.datasets.transforms.augmenting import next_generator
from crack_mm.datasets.transforms.painting import to_bytes
from crack_mm.ops import CRACK
from crack_mm.synthetic.fractures import FractureStyle, paint_fracture
from crack_mm.synthetic.joints import course_along_joints
from crack_mm.synthetic.masonry import lay_units, random_bond, stepped_course
from crack_mm.synthetic.noise import log_uniform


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
