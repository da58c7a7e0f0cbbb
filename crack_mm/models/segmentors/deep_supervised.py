"""The segmentor that ties encoder, decoder and side heads together."""

from contextlib import AbstractContextManager
from typing import Any

import torch
from mmseg.models import EncoderDecoder
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from mmseg.utils import add_prefix
from torch import Tensor

from crack_mm.models.precision import precision
from crack_mm.ops.patches import mirror_pad, to_luma
from crack_mm.ops.tiles import tiles

STRIDE = 32


@MODELS.register_module()
class DeepSupEncoderDecoder(EncoderDecoder):
    """An `EncoderDecoder` whose auxiliary heads read the decoder's levels, not the encoder's.

    It takes RGB of any size. A backbone with `in_channels=1` gets the luma, so the colour mode
    belongs to the model and any model runs on any data set.

    Args:
        fast: Channels-last, mixed precision where the device has it, and the decoder's fast
            form. False gives plain float32. Checkpoints are the same either way.
    """

    def __init__(
        self,
        backbone: dict,
        decode_head: dict,
        auxiliary_head: list[dict] | None = None,
        data_preprocessor: dict | None = None,
        fast: bool = True,
        train_cfg: dict | None = None,
        test_cfg: dict | None = None,
        pretrained: str | None = None,
        init_cfg: dict | None = None,
    ) -> None:
        super().__init__(
            backbone,
            {"fast": fast, **decode_head},
            auxiliary_head=auxiliary_head,
            data_preprocessor=data_preprocessor,
            train_cfg=train_cfg,
            test_cfg=test_cfg,
            pretrained=pretrained,
            init_cfg=init_cfg,
        )
        self.fast = fast
        if fast:
            torch.nn.Module.to(self, memory_format=torch.channels_last)

    def _init_decode_head(self, decode_head: dict) -> None:
        super()._init_decode_head({"in_channels": self.backbone.out_channels, **decode_head})

    def _init_auxiliary_head(self, auxiliary_head: list[dict] | None) -> None:
        widths = self.decode_head.filters
        heads = [{"in_channels": widths[h["in_index"]], **h} for h in auxiliary_head or []]
        super()._init_auxiliary_head(heads or None)

    def extract_feat(self, inputs: Tensor) -> list[Tensor]:
        if self.backbone.in_channels == 1:
            inputs = to_luma(inputs)
        if self.fast:
            inputs = inputs.to(memory_format=torch.channels_last)
        return super().extract_feat(inputs)

    def loss(self, inputs: Tensor, data_samples: list[SegDataSample]) -> dict[str, Tensor]:
        with self._precision(inputs):
            levels = self.decode_head.decode(self.extract_feat(inputs))
        logits = self.decode_head.cls_seg(levels[0])
        losses = add_prefix(self.decode_head.loss_by_feat(logits, data_samples), "decode")
        if self.with_auxiliary_head:
            losses.update(self._auxiliary_head_forward_train(levels, data_samples))
        return losses

    def slide_inference(self, inputs: Tensor, batch_img_metas: Any) -> Tensor:
        """Blended tiles of at most `crop_size`. The stock method takes quadratic time."""
        (height, width), (down, across) = self.test_cfg.crop_size, self.test_cfg.stride
        shape = inputs.shape[2], inputs.shape[3]
        logits = inputs.new_zeros((len(inputs), 1, *shape))
        for (rows, columns), weights in tiles(
            shape, (height, width), (height - down, width - across)
        ):
            tile = self._forward(inputs[..., rows, columns])
            logits[..., rows, columns] += tile * torch.from_numpy(weights).to(tile.device)
        return logits

    def encode_decode(self, inputs: Tensor, batch_img_metas: Any) -> Tensor:
        return self._forward(inputs)

    def _forward(self, inputs: Tensor, data_samples: Any = None) -> Tensor:
        """(N, 1, H, W) float32 logits of (N, C, H, W) normalised images."""
        height, width = inputs.shape[2:]
        # A CPU has only bfloat16, in which an EfficientNet moves ODS by over 0.001.
        with precision(inputs.device, self.fast and inputs.is_cuda, self.training):
            maps = self.extract_feat(mirror_pad(inputs, STRIDE))
        with self._precision(inputs):
            logits = self.decode_head(maps)
        return logits[..., :height, :width]

    def _precision(self, inputs: Tensor) -> AbstractContextManager:
        return precision(inputs.device, self.fast, self.training)
