"""The one place that knows what MMSegmentation leaves in `seg_logits`."""

from torch import Tensor

from crack_mm.errors import InputError


def crack_probability(seg_logits: Tensor) -> Tensor:
    """(H, W) probabilities from a prediction's (C, H, W) `seg_logits`.

    Despite its name, the field holds probabilities when C is 1. With two channels it holds logits.
    """
    if len(seg_logits) > 2:
        raise InputError(
            f"The model predicts {len(seg_logits)} classes. Set num_classes=2 in its heads."
        )
    values = seg_logits.float()
    return values[0] if len(values) == 1 else values.softmax(0)[1]
