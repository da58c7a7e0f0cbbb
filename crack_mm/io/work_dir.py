"""A work folder's pointer to its newest checkpoint, and its record of the config."""

import os
from pathlib import Path

from crack_mm.errors import InputError
from crack_mm.io.files import write_text

POINTER = "last_checkpoint"
_HEADER = "# What the last training here ran with. The next one replaces this file.\n"


def last_checkpoint(work_dir: Path) -> Path | None:
    """The file that `last_checkpoint` names, also after the folder was moved or copied."""
    if not (work_dir / POINTER).is_file():
        return None
    named = Path((work_dir / POINTER).read_text("utf-8").strip())
    return work_dir / named.name if (work_dir / named.name).is_file() else named


def cannot_resume(damaged: Path) -> InputError:
    others = sorted(set(damaged.parent.glob("[!.]*.pth")) - {damaged}, key=os.path.getmtime)
    fix = "No other is beside it, so train again without --resume."
    if others:
        fix = (
            f"To go on from the one before, write {others[-1].name} in {damaged.parent / POINTER}."
        )
    return InputError(f"{damaged} is not a whole checkpoint. {fix}")


def record_config(work_dir: Path, source: str | None, text: str) -> Path:
    """Saves `text` under the name of its `source`, but never over that or a user's other file."""
    target = work_dir / f"{Path(source or 'config').stem}.py"
    while target.exists():
        is_source = source and target.resolve() == Path(source).resolve()
        if target.read_bytes().startswith(_HEADER.strip().encode()) and not is_source:
            break
        target = target.with_stem(f"{target.stem}_as_run")
    write_text(target, _HEADER + text)
    return target
