"""The one place that knows what MMSegmentation leaves in `seg_logits`."""

from torch import Tensor

from crack_mm.errors import InputError


def crack_probability(seg_logits: Tensor) -> Tensor:
    """(H, W) probabilities from a prediction's (C, H, W) `seg_logits`.

    Despite its name, the field holds probabilities when C is 1. With two channels it holds logits.
    """
    values = seg_logits.float()
    return values[0] if len(values) == 1 else crack_logit(values[None])[0].sigmoid()


def crack_logit(logits: Tensor) -> Tensor:
    """(N, H, W) log odds of a crack, from a head's one channel or two."""
    if logits.shape[1] > 2:
        raise InputError(
            f"The model predicts {logits.shape[1]} classes. Set num_classes=2 in its heads."
        )
    return logits[:, 1] - logits[:, 0] if logits.shape[1] == 2 else logits[:, 0]
