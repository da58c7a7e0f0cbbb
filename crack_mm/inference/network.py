"""Any segmentor as a function from pixels to probabilities, and running that in PyTorch."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch
from mmcv import imflip
from mmengine.structures import PixelData
from mmseg.structures import SegDataSample
from torch import Tensor, nn

from crack_mm.compat import swaps_channels
from crack_mm.inference.ensemble import Ensemble
from crack_mm.inference.pipeline import Pipeline
from crack_mm.ops.patches import mirror_pad
from crack_mm.ops.predictions import crack_logit
from crack_mm.ops.views import resize_smoothly
from crack_mm.precision import describe_precision, without_tf32

USUAL_STRIDE = 32


class PixelNetwork(nn.Module):
    """(N, H, W, 3) RGB from 0 to 255 in, (N, H, W) crack probabilities out, at any size."""

    def __init__(self, segmentor: Any) -> None:
        super().__init__()
        self.segmentor = segmentor

    def forward(self, pixels: Tensor) -> Tensor:
        preprocessor = self.segmentor.data_preprocessor
        images = pixels.permute(0, 3, 1, 2).float()
        if not swaps_channels(preprocessor):
            images = images.flip(1)
        images = (images - getattr(preprocessor, "mean", 0)) / getattr(preprocessor, "std", 1)
        if getattr(self.segmentor, "takes_any_size", False):
            return self.segmentor(images, mode="tensor")[:, 0].sigmoid()
        # A stock segmentor leaves the padding to its preprocessor.
        padded = mirror_pad(images, getattr(preprocessor, "size_divisor", None) or USUAL_STRIDE)
        logits = self.segmentor.encode_decode(padded, [dict(img_shape=padded.shape[2:])])
        return crack_logit(logits)[:, : images.shape[2], : images.shape[3]].sigmoid()


class TorchBackend:
    """Runs a segmentor where and as it is. `compiled` adds `torch.compile`, with CUDA graphs.

    Each image is a batch of its own: a GPU picks its kernels by the batch's size, so a photo's
    mask would otherwise depend on its neighbours in the folder.
    """

    def __init__(self, segmentor: Any, fast: bool | None = None, compiled: bool = False) -> None:
        self.network = PixelNetwork(segmentor)
        self.device = segmentor.data_preprocessor.device
        has_fast_form = getattr(segmentor, "fast", None)
        self.plain = (has_fast_form if fast is None else fast) is False
        self.compiled = compiled
        precision = describe_precision(self.device, bool(has_fast_form))
        self.name = f"PyTorch{' compiled' * compiled}, {precision}"
        if compiled:
            for part in segmentor.children():  # They see padded sizes only.
                part.compile(dynamic=True, mode="reduce-overhead")

    def run(self, images: Iterable[np.ndarray], many: bool) -> Iterator[np.ndarray]:
        """A GPU works on the next image while the last one's map is used."""
        last: Iterable[np.ndarray] = ()
        for image in images:
            if self.compiled:  # Or the decoder's call would free the encoder's outputs.
                torch.compiler.cudagraph_mark_step_begin()
            with torch.no_grad(), without_tf32(self.plain):
                found = self.network(torch.from_numpy(image[None].copy()).to(self.device))
            yield from last
            last = found.cpu().numpy()
        yield from last


def predict_batch(pipeline: Pipeline | Ensemble, data: dict) -> list[SegDataSample]:
    """A loader's batch of BGR images through the pipeline, as `test_step` gives it."""
    photos = [image.flip(0).permute(1, 2, 0).cpu().numpy() for image in data["inputs"]]
    samples = data.get("data_samples") or [SegDataSample() for _ in photos]
    for probability, sample in zip(pipeline.maps(photos), samples, strict=True):
        if sample.get("flip"):  # The test pipeline may have mirrored or resized the photo.
            probability = imflip(probability, sample.flip_direction).copy()
        shape = sample.get("ori_shape", probability.shape)
        probability = resize_smoothly(probability, (shape[0], shape[1]))
        store_answer(sample, torch.tensor(probability)[None], pipeline.card.threshold)
    return samples


def store_answer(sample: SegDataSample, probability: Tensor, threshold: float) -> SegDataSample:
    sample.seg_logits = PixelData(data=probability)
    sample.pred_sem_seg = PixelData(data=(probability > threshold).float())
    return sample
