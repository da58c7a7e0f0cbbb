"""Recognising the label files that are not read, to say which export to choose instead."""

import re
from contextlib import suppress
from pathlib import Path

LOOKED_AT = 1 << 16
_SUFFIXES = {".csv", ".json", ".jsonl", ".ndjson", ".npy", ".tfrecord", ".xml"}
_KNOWN = {
    rb"<annotations>": "CVAT's own XML. Export as 'Segmentation mask 1.1' or 'COCO 1.0'",
    rb"<annotation[ >]": "PASCAL VOC or LabelMe XML. Export masks, or COCO with polygons",
    rb"shape_attributes|_via_": "from VIA. Export as COCO",
    rb"classTitle|geometryType": "from Supervisely. Export as COCO, or as masks",
    rb"polygonlabels|brushlabels": "from Label Studio. Export as COCO, or brush labels as PNG",
    rb'"items".*"annotations"': "from Datumaro. Export as COCO",
}


def describe_unread(path: Path) -> str | None:
    """A message for a file that may hold labels, or None."""
    if path.suffix.lower() not in _SUFFIXES or path.name.endswith(".aux.xml"):
        return None
    start = b""
    with suppress(OSError), path.open("rb") as file:
        start = file.read(LOOKED_AT)
    for pattern, advice in _KNOWN.items():
        if re.search(pattern, start, re.DOTALL):
            return f"{path} is {advice}."
    return f"{path} is in no format that is read. Export masks, or LabelMe, COCO or YOLO polygons."
