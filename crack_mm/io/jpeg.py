"""The outline of a JPEG file: which of its bytes are the picture."""

import re
from collections.abc import Iterator

END = b"\xff\xd9"
_SCAN = 0xDA
_OWN_ZEROS = 2  # Coded pixels may end in so many. More are what a broken copy was filled with.
_NOTES = {0xFE, *range(0xE0, 0xF0)}  # Comments, and segments such as EXIF and XMP.
_AFTER_ONE_SCAN = re.compile(rb"\xff[^\0\xd0-\xd7\xff]")
_AFTER_ALL_SCANS = re.compile(rb"\xff[^\0\xd0-\xd7\xff\xc4\xda\xdb\xdd]")


def _segments(content: bytes) -> Iterator[tuple[int, slice]]:
    """Each marker with its bytes. The first scan, or any fault, runs on to the file's end."""
    start = 2
    while start + 4 < len(content) and content[start] == 0xFF and content[start + 1] != _SCAN:
        stop = start + 2 + int.from_bytes(content[start + 2 : start + 4], "big")
        yield content[start + 1], slice(start, stop)
        start = stop
    yield _SCAN, slice(start, len(content))


def picture_parts(content: bytes) -> list[memoryview]:
    """What stays the same when a program rates, tags or geotags the photo."""
    return [memoryview(content)[at] for marker, at in _segments(content) if marker not in _NOTES]


def without_trailer(content: bytes, progressive: bool) -> bytes:
    """The file up to the end of its coded pixels."""
    *_, (_, scans) = _segments(content)
    after = (_AFTER_ALL_SCANS if progressive else _AFTER_ONE_SCAN).search(content, scans.start + 2)
    coded = content[: after.start() if after else None]
    return coded[: len(coded.rstrip(b"\0")) + _OWN_ZEROS]
