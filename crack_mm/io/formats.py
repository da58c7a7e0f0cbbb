"""Telling what a file holds."""

import re
from contextlib import suppress
from pathlib import Path

IMAGE_SUFFIXES = {
    *(".avif", ".bmp", ".gif", ".heic", ".heif", ".hif", ".j2k", ".jfif", ".jp2", ".jpe", ".jpeg"),
    *(".jpg", ".mpo", ".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"),
}
# These begin as TIFFs do, but a TIFF decoder finds only a thumbnail or an undeveloped mosaic.
RAW_SUFFIXES = {
    *(".3fr", ".arw", ".cr2", ".dcr", ".dng", ".erf", ".fff", ".gpr", ".iiq", ".k25", ".kdc"),
    *(".mef", ".mos", ".nef", ".nrw", ".pef", ".raw", ".rwl", ".sr2", ".srf", ".srw"),
}
# Notes, tables, and what cameras and GIS programs leave beside a picture.
COMPANION_SUFFIXES = {
    *(".aae", ".aux", ".csv", ".db", ".ini", ".json", ".log", ".md", ".msk", ".ovr", ".prj"),
    *(".thm", ".txt", ".wld", ".xml", ".xmp", ".yaml", ".yml"),
}
_WORLD_FILE = re.compile(r"\.(jg|jpg|jpeg|pg|png|tf|tif|tiff|j2|jp2|bp|bmp|gf|gif|wp|webp)w")
_SIGNATURES = {
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "JPEG 2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "AVIF": rb"....ftyp(....)*?avi[fs]",
    "HEIC": rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1)",
    "other": rb"GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0|P[1-6]\s+[#\d]",
}


def format_of(path: Path) -> str | None:
    """By the file's first bytes, whatever its name."""
    with path.open("rb") as file:
        start = file.read(40)
    found = (name for name, pattern in _SIGNATURES.items() if re.match(pattern, start, re.DOTALL))
    return next(found, None)


def is_companion(path: Path) -> bool:
    suffix = path.suffix.lower()
    return suffix in COMPANION_SUFFIXES or bool(_WORLD_FILE.fullmatch(suffix))


def is_image(path: Path) -> bool:
    """Whether a file is named as a picture that can be read, or else holds one."""
    suffix = path.suffix.lower()
    if suffix in IMAGE_SUFFIXES:
        return True
    with suppress(OSError):
        return not (suffix in RAW_SUFFIXES or is_companion(path)) and bool(format_of(path))
    return False
