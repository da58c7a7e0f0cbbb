"""What `crack-mm check` says about a data folder."""

from collections import Counter
from itertools import combinations
from typing import Any

from crack_mm.catalog.audit import Audit, SplitAudit
from crack_mm.catalog.repeats import find_repeats
from crack_mm.errors import listing

FAULTS = ("unpaired", "mismatched", "unreadable", "incomplete", "empty")


def build_report(audit: Audit) -> dict[str, Any]:
    splits = [audit.split(name) for name in audit.catalog.splits]
    summaries = {split.name: _summarise(split) for split in splits}
    return {
        "name": audit.catalog.name,
        "encoding": str(audit.reader),
        **{key: sum(s[key] for s in summaries.values()) for key in ("pairs", "crack_pixels")},
        "splits": summaries,
        "unpaired": [message for split in splits for message in split.split.unpaired],
        "mismatched": [message for split in splits for message in split.mismatched],
        "unreadable": [message for split in splits for message in split.unreadable],
        "incomplete": [
            f"{split.name} has {len(split.split.examples)} of {split.split.expected} pairs."
            for split in splits
            if not split.is_whole
        ],
        "empty": [fault for split in splits for fault in audit.faults(split.name).get("empty", [])],
        "repeats": [repeat for pair in combinations(splits, 2) for repeat in _repeats(*pair)],
    }


def _summarise(split: SplitAudit) -> dict[str, Any]:
    crack = sum(item.crack_pixels for item in split.checked)
    pixels = sum(item.shape[0] * item.shape[1] for item in split.checked)
    sizes = Counter(f"{item.shape[1]}x{item.shape[0]}" for item in split.checked)
    return {
        "pairs": len(split.checked),
        "crack_free": sum(not item.crack_pixels for item in split.checked),
        "crack_pixels": crack,
        "crack_share": crack / max(pixels, 1),
        "sizes": dict(sizes.most_common()),
    }


def _repeats(first: SplitAudit, second: SplitAudit) -> list[dict[str, str]]:
    thumbnails = ([item.thumbnail for item in split.checked] for split in (first, second))
    return [
        {
            second.name: str(second.checked[j].example.photo),
            first.name: str(first.checked[i].example.photo),
        }
        for i, j in find_repeats(*thumbnails)
    ]


def describe_report(report: dict[str, Any]) -> str:
    lines = [f"{report['name']}: {report['pairs']} pairs; {report['encoding']}."]
    for name, split in report["splits"].items():
        sizes = [f"{size} ({count})" for size, count in split["sizes"].items()]
        shown = ", ".join(sizes[:3]) + (f" and {len(sizes) - 3} more sizes" if sizes[3:] else "")
        lines.append(
            f"  {name}: {split['pairs']} pairs, {split['crack_free']} crack-free; "
            f"{split['crack_pixels']:,} crack pixels ({split['crack_share']:.2%}); {shown}"
        )
    repeats = [" repeats ".join(f"{s} {path}" for s, path in r.items()) for r in report["repeats"]]
    sections = {kind.capitalize(): report[kind] for kind in FAULTS}
    sections["The same picture in two splits"] = repeats
    lines += [f"{title}:\n{listing(items)}" for title, items in sections.items() if items]
    return "\n".join(lines)
