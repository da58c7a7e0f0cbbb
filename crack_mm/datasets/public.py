"""A class for each public data set. `crack_mm.catalog.benchmarks` holds their layouts."""

from mmseg.registry import DATASETS

from crack_mm.datasets.crack import CrackDataset


@DATASETS.register_module()
class CFDDataset(CrackDataset):
    BENCHMARK = "CFD"


@DATASETS.register_module()
class DeepCrackDataset(CrackDataset):
    BENCHMARK = "DeepCrack-DB"


@DATASETS.register_module()
class CrackTree260Dataset(CrackDataset):
    BENCHMARK = "CrackTree260"


@DATASETS.register_module()
class CrackLS315Dataset(CrackDataset):
    BENCHMARK = "CrackLS315"


@DATASETS.register_module()
class CRKWH100Dataset(CrackDataset):
    BENCHMARK = "CRKWH100"


@DATASETS.register_module()
class Stone331Dataset(CrackDataset):
    BENCHMARK = "Stone331"


@DATASETS.register_module()
class CRACK500Dataset(CrackDataset):
    BENCHMARK = "CRACK500"


@DATASETS.register_module()
class GAPs384Dataset(CrackDataset):
    BENCHMARK = "GAPs384"


@DATASETS.register_module()
class Cracktree200Dataset(CrackDataset):
    BENCHMARK = "Cracktree200"
