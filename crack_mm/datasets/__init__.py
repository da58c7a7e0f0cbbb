"""Data sets, transforms and samplers, registered in `mmseg.registry`."""

from crack_mm.datasets import public, samplers
from crack_mm.datasets.concatenated import ConcatDataset
from crack_mm.datasets.crack import CrackDataset
from crack_mm.datasets.generated import GeneratedDataset
from crack_mm.datasets.mixed import MixedDataset, UnlabelledDataset
from crack_mm.datasets.sound_patches import SoundPatchDataset
from crack_mm.datasets.transforms import augmenting, loading, painting, scenes, tracing, viewing

__all__ = [
    "ConcatDataset",
    "CrackDataset",
    "GeneratedDataset",
    "MixedDataset",
    "SoundPatchDataset",
    "UnlabelledDataset",
    "augmenting",
    "loading",
    "painting",
    "public",
    "samplers",
    "scenes",
    "tracing",
    "viewing",
]
