"""What the names of a user's files and folders say about them."""

import re
from pathlib import Path

from crack_mm.catalog.pairing import LABEL_ENDING, Files
from crack_mm.io.files import fold, folder_words

SPLITS = {
    "train": re.compile(r"train(ing)?\d*"),
    "val": re.compile(r"val(id|idation)?\d*"),
    "test": re.compile(r"test(ing)?\d*"),
}
LABEL_WORDS = {
    *("mask", "masks", "label", "labels", "lab", "gt", "groundtruth", "truth", "seg"),
    *("ann", "annotation", "annotations", "segmentation", "segmentationclass"),
    "segmentationclasspng",
}
PHOTO_WORDS = {"image", "images", "img", "imgs", "photo", "photos", "jpegimages"}
CRACK_FREE_FOLDER = "crack_free"
# What CVAT, LabelMe and Supervisely export beside the masks: instances, and pictures to look at.
SIDE_FOLDER = re.compile(r"segmentationobject\w*|\w*visualization|masks_(human|instances?)")


def split_of(*paths: Path) -> str:
    """The split that the innermost telling folder names, in the first of `paths` that has one."""
    words = (word for path in paths for word in reversed(folder_words(_above_crack_free(path))))
    return next((s for word in words for s in SPLITS if SPLITS[s].fullmatch(word)), "train")


def _above_crack_free(relative: Path) -> Path:
    """Below such a folder, names are those of sites, unless one is nothing but a split's."""
    kept: list[str] = []
    for name in relative.parent.parts:
        is_split = any(split.fullmatch(fold(name)) for split in SPLITS.values())
        if is_split or not is_crack_free(Path(*kept, "file")):
            kept.append(name)
    return Path(*kept, relative.name)


def in_side_folder(relative: Path) -> bool:
    return any(SIDE_FOLDER.fullmatch(fold(name)) for name in relative.parent.parts)


def is_crack_free(relative: Path) -> bool:
    return f"_{CRACK_FREE_FOLDER}_" in f"_{'_'.join(folder_words(relative))}_"


def in_label_folder(relative: Path) -> bool:
    """The innermost folder with a telling word decides, so `seg_data/images/` holds photos."""
    for folder in reversed(relative.parent.parts):
        words = set(folder_words(Path(folder, "file")))
        if words & (LABEL_WORDS | PHOTO_WORDS):
            return bool(words & LABEL_WORDS)
    return False


def pick_masks(images: Files) -> Files:
    """The masks among images: by their folder, by an ending, or as a PNG beside its photo."""
    stems = {fold(path.stem) for path in images}

    def has_ending(path: Path) -> bool:
        bare, endings = LABEL_ENDING.subn("", fold(path.stem))
        return bool(endings) and bare in stems

    named = {path: rel for path, rel in images.items() if in_label_folder(rel) or has_ending(path)}
    pngs = {path: rel for path, rel in images.items() if path.suffix.lower() == ".png"}
    others = {fold(str(path.with_suffix(""))) for path in images.keys() - pngs.keys()}
    return named or {
        path: rel for path, rel in pngs.items() if fold(str(path.with_suffix(""))) in others
    }
