"""Finding cracks as the difference between a photo and its sound counterpart."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np
import torch
from mmseg.models import BaseSegmentor
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import Tensor

from crack_mm.errors import InputError
from crack_mm.models.segmentors.predicting import PredictsThroughPipeline
from crack_mm.ops.patches import to_luma


class DivergenceDetector(PredictsThroughPipeline, BaseSegmentor):
    """A segmentor whose subclass says what a photo would look like without its cracks."""

    has_graph = False  # Its Fourier transforms and patches cannot be traced.
    out_channels = 1
    num_classes = 2
    align_corners = False

    def __init__(self, decode_head: dict | None = None) -> None:
        super().__init__(
            dict(type="ImgDataPreprocessor", mean=[0] * 3, std=[255] * 3, bgr_to_rgb=True)
        )
        self.decode_head = MODELS.build({"type": "DivergenceHead", **(decode_head or {})})

    @abstractmethod
    def restore(self, grey: Tensor) -> Tensor:
        """The sound counterparts of (N, 1, H, W) images with values from 0 to 1."""

    def extract_feat(self, inputs: Tensor) -> Tensor:
        grey = to_luma(inputs)
        return self.decode_head.evidence(grey, self.restore(grey))

    @torch.no_grad()
    def calibrate(self, views: Iterable[tuple[np.ndarray, np.ndarray]]) -> None:
        """Sets the map's scale from (H, W, 3) photos, each with the mask of its sound pixels."""
        evidence = []
        for photo, sound in views:
            data = dict(inputs=[torch.tensor(photo).permute(2, 0, 1)])
            found = self.extract_feat(self.data_preprocessor(data)["inputs"])
            evidence.append(found[0, 0].cpu()[torch.tensor(sound)])
        self.decode_head.calibrate(torch.cat(evidence))

    def _forward(self, inputs: Tensor, data_samples: Any = None) -> Tensor:
        return self.decode_head(self.extract_feat(inputs))

    def encode_decode(self, inputs: Tensor, batch_img_metas: Any) -> Tensor:
        return self._forward(inputs)

    def predict(self, inputs: Tensor, data_samples: Any = None) -> list[SegDataSample]:
        return self.postprocess_result(self._forward(inputs), data_samples)

    def loss(self, inputs: Tensor, data_samples: Any) -> dict:
        raise InputError(f"{type(self).__name__} has no single loss. Use AdversarialTrainLoop.")


@MODELS.register_module()
class MedianBaseline(DivergenceDetector):
    """No learning: a median filter of `window` pixels stands for the sound pavement."""

    def __init__(
        self,
        window: int = 31,
        decode_head: dict | None = None,
        pretrained: None = None,
        train_cfg: None = None,
    ) -> None:
        super().__init__(decode_head)
        self.window = window

    def restore(self, grey: Tensor) -> Tensor:
        levels = (grey[:, 0] * 255).round().byte().cpu().numpy()
        medians = [torch.from_numpy(cv2.medianBlur(image, self.window)) for image in levels]
        return torch.stack(medians)[:, None].to(grey) / 255
