"""The segmentor that trains a small decoder on a frozen encoder."""

from typing import Any

import torch
from mmengine.structures import PixelData
from mmseg.models import EncoderDecoder
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from mmseg.utils import add_prefix
from torch import Tensor
from torch.nn import functional as F

from crack_mm.models.backbones.dinov2 import STRIDE
from crack_mm.models.replay import Encoded, Replay
from crack_mm.models.segmentors.predicting import PredictsThroughPipeline
from crack_mm.ops import CRACK, IGNORE
from crack_mm.ops.patches import mirror_pad, to_luma
from crack_mm.precision import precision


@MODELS.register_module()
class FrozenEncoderDecoder(PredictsThroughPipeline, EncoderDecoder):
    """An `EncoderDecoder` whose decoder reads the grey photo beside the backbone's features.

    It takes RGB of any size. Its auxiliary head reads one of the decoder's levels, and learns
    which of that level's cells hold any crack.

    Args:
        replay: The arguments of `crack_mm.models.replay.Replay`.
        fast: Mixed precision where the device has it. False gives plain float32.
    """

    def __init__(
        self,
        backbone: dict,
        decode_head: dict,
        data_preprocessor: dict,
        auxiliary_head: dict | None = None,
        replay: dict | None = None,
        fast: bool = True,
        train_cfg: dict | None = None,
        test_cfg: dict | None = None,
        pretrained: str | None = None,
        init_cfg: dict | None = None,
    ) -> None:
        super().__init__(
            backbone,
            decode_head,
            auxiliary_head=auxiliary_head,
            data_preprocessor=data_preprocessor,
            train_cfg=train_cfg,
            test_cfg=test_cfg,
            pretrained=pretrained,
            init_cfg=init_cfg,
        )
        self.replay = Replay(**replay or {})
        self.fast = fast
        torch.nn.Module.to(self.decode_head, memory_format=torch.channels_last)

    def _init_decode_head(self, decode_head: dict) -> None:
        super()._init_decode_head({"in_channels": self.backbone.out_channels, **decode_head})

    def _init_auxiliary_head(self, auxiliary_head: dict | None) -> None:
        if auxiliary_head:
            channels = self.decode_head.filters[auxiliary_head["in_index"]]
            super()._init_auxiliary_head({"in_channels": channels, **auxiliary_head})

    def extract_feat(self, inputs: Tensor) -> list[Tensor]:
        """Brightness from 0 to 1 and the features, of images whose sides are multiples of 16."""
        pixels = inputs * self.data_preprocessor.std + self.data_preprocessor.mean
        with precision(inputs.device, self.fast, self.training):
            features = self.backbone(inputs)
        return [to_luma(pixels) / 255, features]

    def loss(self, inputs: Tensor, data_samples: list[SegDataSample]) -> dict[str, Tensor]:
        crops = self.replay.mixed_with(self._encode(inputs, data_samples))
        grey = torch.stack([crop.grey for crop in crops])
        features = torch.stack([crop.features for crop in crops]).permute(0, 3, 1, 2)
        targets = torch.stack([crop.target for crop in crops])
        with precision(inputs.device, self.fast, self.training):
            levels = self.decode_head.decode([grey, features])
        logits = self.decode_head.cls_seg(levels[0])
        losses = add_prefix(self.decode_head.loss_by_feat(logits, _as_samples(targets)), "decode")
        if self.with_auxiliary_head:
            coarse = self.auxiliary_head(levels)
            cells = _as_samples(_in_cells(targets, targets.shape[2] // coarse.shape[2]))
            losses |= add_prefix(self.auxiliary_head.loss_by_feat(coarse, cells), "aux")
        if self.replay.focus:
            for crop, error in zip(crops, _errors(logits, targets).tolist(), strict=True):
                crop.error = error
        return losses

    def encode_decode(self, inputs: Tensor, batch_img_metas: Any) -> Tensor:
        return self._forward(inputs)

    def _forward(self, inputs: Tensor, data_samples: Any = None) -> Tensor:
        """(N, 1, H, W) float32 logits of (N, 3, H, W) normalised images."""
        height, width = inputs.shape[2:]
        maps = self.extract_feat(mirror_pad(inputs, STRIDE))
        with precision(inputs.device, self.fast, self.training):
            logits = self.decode_head(maps)
        return logits[..., :height, :width]

    @torch.no_grad()
    def _encode(self, inputs: Tensor, data_samples: list[SegDataSample]) -> list[Encoded]:
        grey, features = self.extract_feat(inputs)
        targets = [sample.gt_sem_seg.data.to(torch.uint8) for sample in data_samples]
        parts = zip(grey, features.permute(0, 2, 3, 1), targets, strict=True)
        return [Encoded(*part) for part in parts]


def _as_samples(targets: Tensor) -> list[SegDataSample]:
    return [SegDataSample(gt_sem_seg=PixelData(data=target)) for target in targets]


def _in_cells(targets: Tensor, side: int) -> Tensor:
    """A cell is crack if any of its pixels is, and else ignored if any of them is."""
    crack, ignored = (F.max_pool2d((targets == kind).float(), side) > 0 for kind in (CRACK, IGNORE))
    return torch.where(crack, CRACK, IGNORE * ignored)


@torch.no_grad()
def _errors(logits: Tensor, targets: Tensor) -> Tensor:
    """One less each crop's Dice score. A few stray pixels on a sound crop hardly count."""
    found, crack = (logits > 0) & (targets != IGNORE), targets == CRACK
    wrong, marked = (found ^ crack).sum((1, 2, 3)), found.sum((1, 2, 3)) + crack.sum((1, 2, 3))
    return wrong / (marked + logits.shape[3] / 4)
