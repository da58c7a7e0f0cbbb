"""The one network that every way to predict runs."""

import hashlib
from typing import Any

import torch
from mmseg.models import EncoderDecoder
from torch import Tensor, nn

from crack_mm.inference.folding import fold
from crack_mm.models.backbones.pyramid import STRIDE
from crack_mm.models.segmentors.deep_supervised import DeepSupEncoderDecoder
from crack_mm.ops.patches import mirror_pad
from crack_mm.ops.predictions import crack_logit


class PixelNetwork(nn.Module):
    """(N, H, W, 3) RGB from 0 to 255 in, (N, H, W) crack probabilities out, at any size.

    It takes `segmentor` over: the side heads are dropped, and with `fast` it is rewritten.
    """

    mean: Tensor
    std: Tensor

    def __init__(self, segmentor: Any, device: torch.device, fast: bool) -> None:
        super().__init__()
        self.segmentor = segmentor.float()
        self.exportable = isinstance(segmentor, EncoderDecoder)
        preprocessor = segmentor.data_preprocessor
        self.wants_rgb = any(
            getattr(preprocessor, name, False)
            for name in ("channel_conversion", "_channel_conversion")
        )
        self.register_buffer("mean", getattr(preprocessor, "mean", torch.zeros(())))
        self.register_buffer("std", getattr(preprocessor, "std", torch.ones(())))
        segmentor.auxiliary_head = None
        self.eval().requires_grad_(False)
        if fast:
            fold(segmentor, split_levels=device.type == "cpu")
        self.set_fast(fast)
        layout = torch.channels_last if fast else torch.contiguous_format
        self.to(device).to(memory_format=layout)

    def set_fast(self, fast: bool) -> None:
        """Switches mixed precision and the layers' own fast forms."""
        for module in self.segmentor.modules():
            if hasattr(module, "fast"):
                module.fast = fast

    def forward(self, pixels: Tensor) -> Tensor:
        images = pixels.permute(0, 3, 1, 2).float()
        images = ((images if self.wants_rgb else images.flip(1)) - self.mean) / self.std
        if isinstance(self.segmentor, DeepSupEncoderDecoder) or not self.exportable:
            return self.segmentor._forward(images)[:, 0].sigmoid()
        padded = mirror_pad(images, STRIDE)  # A stock segmentor leaves that to its preprocessor.
        logits = self.segmentor.encode_decode(padded, [dict(img_shape=padded.shape[2:])])
        return crack_logit(logits)[:, : images.shape[2], : images.shape[3]].sigmoid()

    def digest(self) -> str:
        digest = hashlib.sha256(f"{self} {self.wants_rgb}".encode())
        for weights in self.state_dict().values():
            digest.update(weights.cpu().contiguous().numpy())
        return digest.hexdigest()
