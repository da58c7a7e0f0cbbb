"""The pointer to a work folder's newest checkpoint."""

from pathlib import Path

POINTER = "last_checkpoint"


def last_checkpoint(work_dir: Path) -> Path | None:
    """The file that `last_checkpoint` names, also after the folder was moved or copied."""
    if not (work_dir / POINTER).is_file():
        return None
    named = Path((work_dir / POINTER).read_text("utf-8").strip())
    return work_dir / named.name if (work_dir / named.name).is_file() else named
