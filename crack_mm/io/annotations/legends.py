"""The lists that exporters put beside masks: what values stand for, and each split's photos."""

import csv
from pathlib import Path

from crack_mm.io.annotations.parsing import MAX_LIST_BYTES, MAX_TEXT_BYTES, parsing, read_text
from crack_mm.io.masks import colour_value

LEGENDS = ("labelmap.txt", "class_names.txt", "_classes.csv")  # Of CVAT, LabelMe and Roboflow.


def read_legend(path: Path) -> dict[int, str]:
    """Class names by mask value. A class's number and its colour both stand for it."""
    with parsing(path, "as a list of classes"):
        lines = [line.strip() for line in read_text(path, MAX_LIST_BYTES).splitlines()]
        lines = [line for line in lines if line and not line.startswith("#")]
        try:
            if path.suffix == ".csv":
                return {int(number): name for number, name, *_ in list(csv.reader(lines))[1:]}
        except csv.Error as error:
            raise ValueError(error) from error
        legend = {}
        for number, line in enumerate(name for name in lines if name != "__ignore__"):
            name, colour, *_ = line.split(":") if path.name == "labelmap.txt" else (line, "")
            shades = list(map(int, colour.split(","))) if colour else _voc_colour(number)
            legend[colour_value(*shades)] = name
            legend.setdefault(number, name)
        return legend | {colour_value(*_voc_colour(255)): "__ignore__"}


def _voc_colour(number: int) -> list[int]:
    """PASCAL VOC's palette deals a number's bits out to the channels, from their top bits down."""
    return [
        sum((number >> (3 * place + channel) & 1) << (7 - place) for place in range(3))
        for channel in range(3)
    ]


def read_image_set(path: Path) -> list[str]:
    """The photos of one split of a PASCAL VOC export, by their paths without suffixes."""
    with parsing(path, "as a list of photos"):
        return [line.strip().strip('"') for line in read_text(path, MAX_TEXT_BYTES).splitlines()]
