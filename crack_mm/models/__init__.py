"""Networks, losses and test-time augmentation, registered in `mmseg.registry.MODELS`."""

from crack_mm.models.aift.aift import AIFT
from crack_mm.models.aift.detector import MedianBaseline
from crack_mm.models.aift.heads import DivergenceHead, LineDivergenceHead
from crack_mm.models.backbones.dinov2 import FrozenDinoV2
from crack_mm.models.backbones.paired import PairedEncoder
from crack_mm.models.backbones.timm_encoder import TimmEncoder
from crack_mm.models.decode_heads.binary import SideHead
from crack_mm.models.decode_heads.guided import GuidedDecoder
from crack_mm.models.decode_heads.residual import ResidualDeepSupDecoder
from crack_mm.models.losses.adversarial import LogLikelihoodLoss, WassersteinLoss
from crack_mm.models.losses.bce_dice import BCEDiceLoss
from crack_mm.models.muon import ConvMuon
from crack_mm.models.segmentors.deep_supervised import DeepSupEncoderDecoder
from crack_mm.models.segmentors.frozen import FrozenEncoderDecoder
from crack_mm.models.segmentors.tta import MultiScaleTTA

__all__ = [
    "AIFT",
    "BCEDiceLoss",
    "ConvMuon",
    "DeepSupEncoderDecoder",
    "DivergenceHead",
    "FrozenDinoV2",
    "FrozenEncoderDecoder",
    "GuidedDecoder",
    "LineDivergenceHead",
    "LogLikelihoodLoss",
    "MedianBaseline",
    "MultiScaleTTA",
    "PairedEncoder",
    "ResidualDeepSupDecoder",
    "SideHead",
    "TimmEncoder",
    "WassersteinLoss",
]
