"""The public data sets, in the layouts that they are downloaded in."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from crack_mm.catalog.examples import Catalog, Example, Split
from crack_mm.catalog.pairing import pair_files
from crack_mm.errors import InputError
from crack_mm.io.files import fold
from crack_mm.io.formats import is_image
from crack_mm.io.listing import list_files
from crack_mm.io.masks import is_mask_file

CENTRELINE_SETS = ("CrackTree260", "CrackLS315", "CRKWH100", "Stone331", "Cracktree200")


@dataclass(frozen=True)
class SplitLayout:
    """Where one split lies. `photos` and `labels` list the names that their folder goes by.

    Attributes:
        stems: The split's files, where it shares its folders with others.
        regions: The folder of masks outside which nothing counts.
    """

    size: int
    photos: Sequence[str]
    labels: Sequence[str]
    stems: Collection[str] | None = None
    regions: Sequence[str] = ()


@dataclass(frozen=True)
class Benchmark:
    name: str
    source: str
    splits: dict[str, SplitLayout]


def _cfd(numbers: Collection[int]) -> SplitLayout:
    stems = {f"{number:03}" for number in numbers}
    return SplitLayout(len(stems), ["image", "cfd_image"], ["groundTruth", "seg_gt"], stems)


def _named(name: str, size: int) -> SplitLayout:
    return SplitLayout(size, [name], [f"{name}_gt"])


_ZOU = "https://github.com/qinnzou/DeepCrack"
_YANG = "https://github.com/fyangneil/pavement-crack-detection"
BENCHMARKS = {
    benchmark.name: benchmark
    for benchmark in [
        Benchmark(
            "CFD",
            "https://github.com/cuilimeng/CrackForest-dataset",
            # The label of 042 is a copy of that of 065.
            {"train": _cfd(set(range(1, 73)) - {42}), "test": _cfd(range(73, 119))},
        ),
        Benchmark(
            "DeepCrack-DB",
            "https://github.com/yhlleo/DeepCrack",
            {
                split: SplitLayout(size, [f"{split}_img"], [f"{split}_lab"])
                for split, size in {"train": 300, "test": 237}.items()
            },
        ),
        Benchmark(
            "CrackTree260",
            _ZOU,
            {"train": SplitLayout(260, ["CrackTree260"], ["CrackTree260_gt", "gt"])},
        ),
        Benchmark("CrackLS315", _ZOU, {"test": _named("CrackLS315", 315)}),
        Benchmark("CRKWH100", _ZOU, {"test": _named("CRKWH100", 100)}),
        Benchmark(
            "Stone331", _ZOU, {"test": replace(_named("Stone331", 331), regions=["Stone331_mask"])}
        ),
        Benchmark(
            "CRACK500",
            _YANG,
            {
                split: SplitLayout(size, [f"{split}crop"], [f"{split}crop"])
                for split, size in {"train": 1896, "val": 348, "test": 1124}.items()
            },
        ),
        Benchmark("GAPs384", _YANG, {"test": SplitLayout(509, ["croppedimg"], ["croppedgt"])}),
        Benchmark(
            "Cracktree200",
            _YANG,
            {"test": SplitLayout(206, ["cracktree200rgb"], ["cracktree200_gt"])},
        ),
    ]
}


class Download:
    """The folders below a root that hold images or masks, at whatever depth they were unpacked."""

    def __init__(self, root: Path) -> None:
        self.folders: dict[Path, list[Path]] = {}
        for path in filter(is_mask_file, list_files(root) if root.is_dir() else []):
            self.folders.setdefault(path.parent, []).append(path)

    def files(self, names: Sequence[str], wanted: Callable[[Path], bool]) -> list[Path]:
        """The files of the first of `names` that is here. A folder may repeat its name inside."""
        for name in map(fold, names):
            found = [folder for folder in self.folders if fold(folder.name) == name]
            if len(found) > 1:
                raise InputError(
                    f"Both {found[0]} and {found[1]} hold images. Name the folder of one data set."
                )
            if found:
                return list(filter(wanted, self.folders[found[0]]))
        return []

    def split(self, layout: SplitLayout) -> Split:
        def in_split(path: Path) -> bool:
            return layout.stems is None or path.stem in layout.stems

        photos = [path for path in self.files(layout.photos, is_image) if in_split(path)]
        labels = self.files(layout.labels, in_split)
        if layout.photos == layout.labels:
            photos = [path for path in photos if path.suffix.lower() != ".png"]
            labels = [path for path in labels if path.suffix.lower() == ".png"]
        split = Split(expected=layout.size)
        pairs = _pair(photos, labels, "label", split)
        if not layout.regions:
            split.examples = [Example(photo, label) for photo, label in pairs.items()]
            return split
        regions = _pair(photos, self.files(layout.regions, in_split), "region mask", split)
        split.examples = [
            Example(p, pairs[p], regions[p], shrinks=True) for p in pairs if p in regions
        ]
        return split


def _pair(photos: list[Path], labels: list[Path], kind: str, split: Split) -> dict[Path, Path]:
    pairing = pair_files(*({path: Path(path.name) for path in side} for side in (photos, labels)))
    split.unpaired += [f"{photo} has no {kind}." for photo in pairing.lone_photos]
    split.unpaired += [f"{label} has no photo." for label in pairing.lone_labels]
    split.unpaired += map(pairing.doubt, pairing.rivals)
    return pairing.pairs


def find_benchmark(benchmark: Benchmark, root: Path) -> Catalog:
    download = Download(root)
    splits = {name: download.split(layout) for name, layout in benchmark.splits.items()}
    if not any(split.examples or split.unpaired for split in splits.values()):
        layout = next(iter(benchmark.splits.values()))
        folders = " and ".join(dict.fromkeys([f"{layout.photos[0]}/", f"{layout.labels[0]}/"]))
        raise InputError(
            f"{benchmark.name} was not found in {root.absolute()}: it should hold {folders}. "
            f"Download it from {benchmark.source} and name its folder with --data-root."
        )
    return Catalog(benchmark.name, splits)


def recognise_benchmark(root: Path) -> str | None:
    """The public data set whose photo and label folders are below `root`, if there is one."""
    present = {fold(folder.name) for folder in Download(root).folders}
    found = [
        benchmark.name
        for benchmark in BENCHMARKS.values()
        if any(
            present & set(map(fold, layout.photos)) and present & set(map(fold, layout.labels))
            for layout in benchmark.splits.values()
        )
    ]
    if len(found) > 1:
        raise InputError(f"{root} holds {' and '.join(found)}. Name the folder of one data set.")
    return found[0] if found else None
