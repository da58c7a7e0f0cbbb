"""Sorting the files of a user's folder into photos, masks and the rest."""

from pathlib import Path

from crack_mm.catalog.examples import Settings
from crack_mm.catalog.naming import in_side_folder, is_crack_free, pick_masks, split_of
from crack_mm.catalog.pairing import Files
from crack_mm.errors import InputError
from crack_mm.io.annotations.legends import LEGENDS, read_image_set, read_legend
from crack_mm.io.files import fold
from crack_mm.io.formats import is_image
from crack_mm.io.listing import list_files, results_folder_of
from crack_mm.io.mask_values import survey_mask


class Layout:
    """`files` are all that lie where the labels are, and `masks` the masks among them."""

    def __init__(self, root: Path, settings: Settings) -> None:
        photo_root = root / (settings.images or "")
        label_root = root / (settings.labels or "")
        if results_folder_of(photo_root) not in (None, photo_root.resolve()):
            raise InputError(f"{photo_root} holds results, not photos. Name the original photos.")
        self.root = root
        self.files = _files(label_root)
        images = {path: relative for path, relative in self.files.items() if is_image(path)}
        all_are_masks = not photo_root.resolve().is_relative_to(label_root.resolve())
        self.masks = images if settings.labels and all_are_masks else _masks(images, settings)
        self.photos = {
            path: relative
            for path, relative in _files(photo_root).items()
            if is_image(path) and path not in self.masks
        }
        self._listed = {
            fold(name): split_of(Path(path.stem, "file"))
            for path in self.files
            if path.parent.parts[-2:] == ("ImageSets", "Segmentation") and path.stem != "trainval"
            for name in read_image_set(path)
        }

    def listed_split(self, photo: Path) -> str | None:
        """The split whose list names the photo, in a PASCAL VOC export."""
        below_photo_folder = Path(*self.photos[photo].with_suffix("").parts[1:])
        return self._listed.get(fold(below_photo_folder.as_posix()))

    def legend(self) -> dict[int, str]:
        """What an exporter says that the masks' values stand for, if all its lists agree."""
        lists = [path for path in self.files if path.name in LEGENDS] if self.masks else []
        legends = list(map(read_legend, lists))
        return legends[0] if legends and all(other == legends[0] for other in legends) else {}


def _files(folder: Path) -> Files:
    if folder.is_file():
        return {folder: Path(folder.name)}
    files = {file: file.relative_to(folder) for file in list_files(folder)}
    # LabelMe's `export_json` makes such a folder for each photo, beside the JSON file itself.
    repeats = {file.parent for file in files if file.name == "label_names.txt"}
    repeats &= {file.parent for file in files if file.name == "label_viz.png"}
    return {
        file: relative
        for file, relative in files.items()
        if not in_side_folder(relative) and file.parent not in repeats
    }


def _masks(images: Files, settings: Settings) -> Files:
    """Among crack-free photos a name such as `seg_01/` means nothing, so the content decides."""
    return {
        path: relative
        for path, relative in pick_masks(images).items()
        if not (settings.expects_no_cracks or is_crack_free(relative)) or _holds_a_mask(path)
    }


def _holds_a_mask(path: Path) -> bool:
    try:
        counts = survey_mask(path).counts
    except InputError:
        return False
    return 0 in counts or 255 in counts
