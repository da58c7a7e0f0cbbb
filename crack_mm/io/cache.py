"""Traced graphs on disk. They are only a short cut, so a fault here is never an error."""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from crack_mm.io.files import atomic_path

KEPT_GRAPHS = 8


def read_graph(digest: str) -> bytes | None:
    with suppress(OSError):
        content = _path(digest).read_bytes()
        if content[:32] == hashlib.sha256(content[32:]).digest():
            with suppress(OSError):
                _path(digest).touch()
            return content[32:]
    return None


def write_graph(digest: str, graph: bytes) -> None:
    """Keeps the graph, after its checksum, and drops those that were used least recently."""
    with suppress(OSError):
        with atomic_path(_path(digest)) as partial:
            partial.write_bytes(hashlib.sha256(graph).digest() + graph)
        by_age = sorted(partial.parent.glob("*.graph"), key=lambda path: -path.stat().st_mtime)
        for path in by_age[KEPT_GRAPHS:]:
            path.unlink()


def _path(digest: str) -> Path:
    return user_cache_path("crack_mm") / f"{digest[:32]}-{_code_digest()}.graph"


@cache
def _code_digest() -> str:
    """Of the code that makes a graph, so that an upgrade or an edit never meets a stale one."""
    package = Path(__file__).parents[1]
    files = [f for part in ("inference", "models", "ops") for f in (package / part).rglob("*.py")]
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(files)))).hexdigest()[:12]
