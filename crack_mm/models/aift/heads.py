"""From a photo and its sound counterpart to a calibrated map."""

import math

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn

from crack_mm.ops.filters import gaussian_blur, oriented_blurs
from crack_mm.ops.spectra import jeffrey_divergence

DARKEST = 1 / 256  # The divergence needs values above 0.
# The root of the divergence of one grey level at mid-grey. Anything less is rounding.
GREY_LEVEL = 1 / 256 / math.sqrt(2)
DIRECTIONS = [math.pi * step / 12 for step in range(12)]


class CalibratedHead(nn.Module):
    """Turns a subclass's evidence `e` into the map `e^k / (e^k + scale^k)`, as logits.

    `scale` is the evidence that only `false_alarms` of the sound training pixels exceed. So the
    threshold 0.5 marks that share of sound pavement, and no test image affects the scale.

    Args:
        steepness: The `k` above. It changes AIU, but not the order of pixels or the mask.
    """

    scale: Tensor
    threshold = 0.5

    def __init__(self, false_alarms: float = 0.001, steepness: float = 2.0) -> None:
        super().__init__()
        self.false_alarms = false_alarms
        self.steepness = steepness
        self.register_buffer("scale", torch.tensor(1.0))

    def forward(self, evidence: Tensor) -> Tensor:
        return self.steepness * (evidence / self.scale).clamp(min=1e-6).log()

    def calibrate(self, evidence: Tensor) -> None:
        rank = max(1, round((1 - self.false_alarms) * evidence.numel()))
        self.scale.copy_(evidence.flatten().kthvalue(rank).values.clamp(min=GREY_LEVEL))


def darkness(given: Tensor, sound: Tensor) -> Tensor:
    """The root of the Jeffrey divergence; negative where the photo is the brighter one."""
    given, sound = given.clamp(DARKEST, 1), sound.clamp(DARKEST, 1)
    return jeffrey_divergence(given, sound).sqrt() * (sound - given).sign()


@MODELS.register_module()
class DivergenceHead(CalibratedHead):
    """The paper's map: each pixel's own divergence.

    Args:
        darker_only: Counts only pixels that are darker than their sound counterpart.
        smoothing: The sigma of a blur, in pixels.
    """

    def __init__(
        self, darker_only: bool = False, smoothing: float = 0, **calibration: float
    ) -> None:
        super().__init__(**calibration)
        self.darker_only = darker_only
        self.smoothing = smoothing

    def evidence(self, given: Tensor, sound: Tensor) -> Tensor:
        root = darkness(given, sound)
        return gaussian_blur(root.clamp(min=0) if self.darker_only else root.abs(), self.smoothing)


@MODELS.register_module()
class LineDivergenceHead(CalibratedHead):
    """Counts the divergence along dark lines, against the roughness around them.

    A stain is as dark in every direction, so the least dark one is subtracted. Roughness is
    measured on bright lines, which coarse grain has and cracks do not add to.

    Args:
        length: The sigma along a line, in pixels.
        surroundings: The sigma over which roughness is averaged, in pixels.
    """

    def __init__(self, length: float = 9, surroundings: float = 32, **calibration: float) -> None:
        super().__init__(**calibration)
        self.length = length
        self.surroundings = surroundings

    def evidence(self, given: Tensor, sound: Tensor) -> Tensor:
        lines = oriented_blurs(darkness(given, sound), self.length, 1, DIRECTIONS)
        most = least = next(lines)
        for line in lines:
            most, least = torch.maximum(most, line), torch.minimum(least, line)
        roughness = gaussian_blur((-least).clamp(min=0), self.surroundings)
        return (most - least.clamp(min=0)) / (roughness + GREY_LEVEL)
