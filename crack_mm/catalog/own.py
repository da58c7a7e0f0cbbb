"""Finding the photos and labels in a user's own folder."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from crack_mm.catalog.examples import Catalog, Example, Settings, Split
from crack_mm.catalog.layout import Layout
from crack_mm.catalog.naming import SPLITS, in_label_folder, is_crack_free, split_of
from crack_mm.catalog.pairing import pair_files
from crack_mm.catalog.reviewed import find_reviewed
from crack_mm.errors import InputError, listing
from crack_mm.io.annotations.coco import read_coco
from crack_mm.io.annotations.labelme import read_labelme
from crack_mm.io.annotations.unread import describe_unread
from crack_mm.io.annotations.yolo import NAME_LISTS, read_yolo, read_yolo_names
from crack_mm.io.drawings import Drawing
from crack_mm.io.files import fold, folder_words, read_json
from crack_mm.io.listing import RUN_FILE


def find_own_data(root: Path, settings: Settings) -> Catalog:
    """The catalog of a folder of photos with masks, or LabelMe, COCO or YOLO annotations."""
    if not root.is_dir():
        raise InputError(f"There is no folder {root.absolute()}. Name yours with --data-root.")
    if (root / RUN_FILE).is_file() and not (settings.images or settings.labels):
        return find_reviewed(root)
    layout = Layout(root, settings)
    folder = _Folder(layout, settings)
    kinds = folder.label_kinds()
    if len(kinds) != 1:
        found = f"labels of several kinds ({', '.join(kinds)})" if kinds else "no labels"
        unread = [folder.broken_json.get(path) or describe_unread(path) for path in layout.files]
        hints = listing([hint for hint in unread if hint and not kinds], 5)
        raise InputError(
            f"Found {len(layout.photos)} photos and {found} in {root}. Use the folders images/ "
            f"and masks/, or name yours with --images and --masks.\n{hints}".strip()
        )
    kinds.popitem()[1]()
    splits = {name: folder.splits[name] for name in SPLITS if name in folder.splits}
    return Catalog(root.resolve().name, splits, folder.class_names, layout.legend())


class _Folder:
    """Reads the labels of a layout, and fills `splits`."""

    def __init__(self, layout: Layout, settings: Settings) -> None:
        self.layout, self.settings = layout, settings
        self.files, self.photos, self.masks = layout.files, layout.photos, layout.masks
        self.splits: dict[str, Split] = defaultdict(Split)
        self.class_names: list[str] = []
        self.broken_json: dict[Path, str] = {}

    def label_kinds(self) -> dict[str, Callable[[], None]]:
        """Each kind of label that is here, with the function that reads it."""
        labelme, coco = self._read_json_files()
        stems = {fold(photo.stem) for photo in self.photos}
        yolo = [
            path
            for path in self._with_suffix(".txt")
            if path.name not in NAME_LISTS
            and (fold(path.stem) in stems or (in_label_folder(self.files[path]) and not self.masks))
        ]
        broken = [path for path in self.broken_json if fold(path.stem) in stems]
        kinds = {
            "masks": (self.masks, partial(self._pair, list(self.masks), lambda path: path)),
            "LabelMe": (labelme, partial(self._read_labelme, labelme, broken)),
            "COCO": (coco, partial(self._read_coco, coco)),
            "YOLO": (yolo, partial(self._read_yolo, yolo)),
        }
        found: dict[str, Callable[[], None]] = {
            k: read for k, (files, read) in kinds.items() if files
        }
        if not found and self.photos and self.settings.unlabelled_is_crack_free:
            return {"none": self._add_all_to_training}
        return found

    def _add_all_to_training(self) -> None:
        self.splits["train"].examples += [Example(photo, None) for photo in self.photos]

    def _with_suffix(self, *suffixes: str) -> list[Path]:
        return [path for path in self.files if path.suffix.lower() in suffixes]

    def _read_json_files(self) -> tuple[dict[Path, dict], dict[Path, dict]]:
        labelme, coco = {}, {}
        for path in self._with_suffix(".json"):
            try:
                content = read_json(path)
            except InputError as error:
                self.broken_json[path] = str(error)
                continue
            if isinstance(content, dict) and "shapes" in content:
                labelme[path] = content | {"imageData": None}  # A whole copy of the photo.
            elif isinstance(content, dict) and {"images", "annotations"} <= content.keys():
                coco[path] = content
        return labelme, coco

    def _read_labelme(self, contents: dict[Path, dict], broken: list[Path]) -> None:
        def read(path: Path) -> Drawing:
            return read_labelme(path, contents.get(path) or read_json(path))

        self._pair([*contents, *broken], read)

    def _read_yolo(self, labels: list[Path]) -> None:
        beside = sorted(self.layout.root.glob("*.y*ml"))
        lists = [path for path in self.files if path.name in NAME_LISTS]
        found = map(read_yolo_names, [*beside, *self._with_suffix(".yaml", ".yml"), *lists])
        names = next(filter(None, found), {})
        self.class_names = list(names.values())
        self._pair(labels, partial(read_yolo, names=names))

    def _pair(self, labels: list[Path], read: Callable[[Path], Path | Drawing]) -> None:
        pairing = pair_files(self.photos, {path: self.files[path] for path in labels})
        for photo, label in pairing.pairs.items():
            listed = self.layout.listed_split(photo)
            split = self.splits[listed or split_of(self.photos[photo], self.files[label])]
            try:
                split.examples.append(Example(photo, read(label)))
            except InputError as error:
                split.unreadable.append(str(error))
        for label in pairing.lone_labels:
            self.splits[split_of(self.files[label])].unpaired.append(f"{label} has no photo.")
        for photo in pairing.rivals:
            self.splits[split_of(self.photos[photo])].unpaired.append(pairing.doubt(photo))
        self._add_unlabelled(pairing.lone_photos)

    def _read_coco(self, contents: dict[Path, dict]) -> None:
        by_name = defaultdict(list)
        for photo in self.photos:
            by_name[fold(photo.name)].append(photo)
        for message in self.broken_json.values():
            self.splits["train"].unreadable.append(message)
        sources: dict[Path, Path] = {}
        for path, content in contents.items():
            drawings, names = read_coco(path, content)
            self.class_names += names
            hint = self.files[path] / "file"  # The JSON's own name may tell the split.
            for name, drawing in drawings:
                found = self._closest(by_name[fold(Path(name).name)], Path(name), hint)
                split = self.splits[split_of(*(self.photos[photo] for photo in found), hint)]
                if len(found) != 1:
                    split.unpaired.append(f"{path} lists {name}, which fits {len(found)} photos.")
                elif found[0] in sources:
                    split.unpaired.append(
                        f"{found[0]} is listed in {sources[found[0]]} and {path}."
                    )
                else:
                    sources[found[0]] = path
                    split.examples.append(Example(found[0], drawing))
        self._add_unlabelled([photo for photo in self.photos if photo not in sources])

    def _closest(self, namesakes: list[Path], listed: Path, hint: Path) -> list[Path]:
        """The photos whose folders agree best with the listed path, and then with the JSON's."""

        def agreement(photo: Path) -> tuple[int, ...]:
            words = set(folder_words(self.photos[photo]))
            return tuple(len(words & set(folder_words(path))) for path in (listed, hint))

        best = max(map(agreement, namesakes), default=None)
        return [photo for photo in namesakes if agreement(photo) == best]

    def _add_unlabelled(self, photos: list[Path]) -> None:
        for photo in photos:
            split = self.splits[split_of(self.photos[photo])]
            if self.settings.unlabelled_is_crack_free or is_crack_free(self.photos[photo]):
                split.examples.append(Example(photo, None))
            else:
                split.unpaired.append(
                    f"{photo} has no label. If it shows no crack, move it to a folder crack_free/."
                )
