"""Tables as Markdown, CSV and LaTeX. Users' text stays text in each."""

import csv
import io
import re
from collections.abc import Callable

from crack_mm.evaluation.tables import Cell, Spread, Table
from crack_mm.io.files import not_a_formula

_LATEX = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    **{char: f"{{{char}}}" for char in "[*"},  # After a row's `\\`, these would be its options.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def to_markdown(table: Table) -> str:
    def escape(text: str) -> str:
        # An underscore between letters or digits is no emphasis, and names are full of them.
        return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)

    header, *rows = _texts(table, escape, " ± ")
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def to_latex(table: Table) -> str:
    """A `tabular` that needs the booktabs package."""
    texts = _texts(table, lambda text: text.translate(str.maketrans(_LATEX)), r" $\pm$ ")
    header, *rows = (" & ".join(row) + r" \\" for row in texts)
    begin = rf"\begin{{tabular}}{{{'l' * len(texts[0])}}}"
    lines = [begin, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines) + "\n"


def to_csv(table: Table) -> str:
    """Each score gets two numeric columns: its mean and its standard deviation."""
    header, rows = table
    scores = {i for row in rows for i, cell in enumerate(row) if isinstance(cell, Spread)}

    def fields(index: int, cell: Cell) -> list[object]:
        if isinstance(cell, Spread):
            return [cell.mean, cell.deviation]
        return [cell, None] if index in scores else [not_a_formula(cell)]

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    names = ([name, f"{name} sd"] if i in scores else [name] for i, name in enumerate(header))
    writer.writerow(name for pair in names for name in pair)
    writer.writerows([f for i, cell in enumerate(row) for f in fields(i, cell)] for row in rows)
    return text.getvalue()


def _texts(table: Table, escape: Callable[[str], str], plus_minus: str) -> list[list[str]]:
    def text(cell: Cell) -> str:
        if isinstance(cell, Spread):
            return plus_minus.join(f"{v:.4f}" for v in (cell.mean, cell.deviation) if v is not None)
        return "" if cell is None else escape(" ".join(str(cell).split()))

    return [list(map(text, table[0])), *(list(map(text, row)) for row in table[1])]


FORMATS = {"md": to_markdown, "csv": to_csv, "tex": to_latex}
