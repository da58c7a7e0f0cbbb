"""Binary cross-entropy plus Dice, over the whole batch."""

import torch
from mmengine.dist import all_reduce, get_world_size
from mmseg.registry import MODELS
from torch import Tensor, nn
from torch.nn import functional as F

from crack_mm.ops import CRACK, IGNORE
from crack_mm.ops.predictions import crack_logit


@MODELS.register_module()
class BCEDiceLoss(nn.Module):
    """Mean BCE plus `1 - (2 sum(p y) + 1) / (sum(p) + sum(y) + 1)`, in float32.

    The sums run over the batches of all ranks, so the loss does not depend on their number.
    Ignored pixels are masked by multiplication, since indexing would synchronise with the host.

    Args:
        per_image: Takes the mean of each image's own Dice term, so that a hairline counts as much
            as a wide crack.
        smooth: Pixels in place of the two 1s. With few, an image without cracks has its whole Dice
            loss after a few false pixels, and so is taught nothing about the rest.
        bce_weight: The factor on the BCE term.
    """

    def __init__(
        self,
        loss_weight: float = 1.0,
        loss_name: str = "loss_bce_dice",
        per_image: bool = False,
        smooth: float = 1.0,
        bce_weight: float = 1.0,
    ) -> None:
        super().__init__()
        self.per_image = per_image
        self.smooth = smooth
        self.bce_weight = bce_weight
        self.loss_weight = loss_weight
        self.loss_name = loss_name

    def forward(
        self,
        logits: Tensor,
        target: Tensor,
        weight: Tensor | None = None,
        ignore_index: int = IGNORE,
    ) -> Tensor:
        """`logits` is (N, 1, H, W), or (N, 2, H, W) from a stock head; `target` is (N, H, W)."""
        each = self.sums(logits, target, weight, ignore_index)
        pixels, entropy, overlap, total = (
            _sum_over_ranks(each.sum(1)) if self.training else each.sum(1)
        )
        if self.per_image:
            overlap, total = each[2:]
        dice = (1 - (2 * overlap + self.smooth) / (total + self.smooth)).mean()
        return self.loss_weight * (self.bce_weight * entropy / pixels.clamp(min=1) + dice)

    def sums(self, logits: Tensor, target: Tensor, weight: Tensor | None, ignored: int) -> Tensor:
        """(4, N): each image's counted pixels, entropy, `sum(p y)` and `sum(p) + sum(y)`."""
        logits = crack_logit(logits.float())
        target = target.reshape(logits.shape)
        counted = (target != ignored).float()
        if weight is not None:
            counted = counted * weight
        crack = (target == CRACK).float()
        probability = logits.sigmoid()
        entropy = F.binary_cross_entropy_with_logits(logits, crack, reduction="none")
        terms = (1, entropy, probability * crack, probability + crack)
        return torch.stack([(term * counted).sum((1, 2)) for term in terms])


def _sum_over_ranks(local: Tensor) -> Tensor:
    """The total over all ranks, with a gradient that is exact once DDP has averaged it."""
    total = local.detach().clone()
    all_reduce(total)
    return total + get_world_size() * (local - local.detach())
