"""Our dataclasses as JSON files, whose types and ranges are checked as they are read."""

import base64
import hashlib
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from crack_mm.errors import InputError
from crack_mm.io.files import atomic_path

MAX_BYTES = 1 << 30
MAX_COORDINATE = 1e7
_SEAL = b'{"crc32":"%08x",'

Stored = TypeVar("Stored")


def encode(value: Any) -> bytes:
    return msgspec.json.encode(value, enc_hook=_plain)


def digest_of(value: Any) -> str:
    return hashlib.sha256(encode(value)).hexdigest()


def save(path: Path, value: Any) -> None:
    with atomic_path(path) as partial:
        partial.write_bytes(encode(value))


def save_sealed(path: Path, value: Any) -> None:
    """For what can be worked out again. The object starts with a checksum of its other bytes."""
    rest = encode(value)[1:]
    with atomic_path(path) as partial:
        partial.write_bytes(_SEAL % zlib.crc32(rest) + rest)


def load_sealed(path: Path, kind: type[Stored]) -> Stored | None:
    """None if the file is missing, or is not as we wrote it."""
    with suppress(FileNotFoundError, InputError):
        if path.stat().st_size <= MAX_BYTES:
            content = path.read_bytes()
            if content.startswith(_SEAL % zlib.crc32(content[len(_SEAL % 0) :])):
                return load(path, kind, "")
    return None


def load(path: Path, kind: type[Stored], fix: str) -> Stored:
    """`fix` tells the user what to do about a damaged file."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES >> 30} GiB")
        value = msgspec.json.decode(path.read_bytes(), type=kind, dec_hook=_points)
        if hasattr(value, "check"):  # What is too slow to do whenever one is made.
            value.check()
        return value
    except (msgspec.MsgspecError, ValueError, RecursionError, InputError) as error:
        raise InputError(f"{path} is damaged ({error}). {fix}") from error


def _plain(value: Any) -> Any:
    """Points are stored as base64 of float32 pairs, which takes a tenth of the time of lists."""
    return value.astype("<f4").tobytes() if isinstance(value, np.ndarray) else value.item()


def _points(kind: type, text: Any) -> np.ndarray:
    points = np.frombuffer(base64.b64decode(text), "<f4").reshape(-1, 2)
    if len(points) < 2 or not abs(points).max() < MAX_COORDINATE:
        raise ValueError("a line has too few points, or one that is out of range")
    return points
