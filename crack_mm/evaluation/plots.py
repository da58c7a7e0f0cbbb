"""The precision-recall plot."""

from collections.abc import Sequence
from pathlib import Path
from statistics import mean

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from crack_mm.errors import InputError
from crack_mm.evaluation.measures import harmonic_mean
from crack_mm.evaluation.tables import Result, group_runs
from crack_mm.io.files import atomic_path


def plot_precision_recall(results: Sequence[Result], path: Path) -> None:
    """Draws each result's `curve` over lines of equal F1. The runs of one model share a colour."""
    if path.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(f"Give {path} the suffix .png, .pdf or .svg.")
    for result in results:
        if "curve" not in result:
            raise InputError(f"{result['file']} holds no curve. Test or score that model again.")
    groups = group_runs(results)
    tests = [f"{tested}; {protocol}" for _, tested, protocol in groups]
    is_one_test = len(set(tests)) == 1
    figure = Figure(figsize=(5, 5), layout="constrained")
    axes = figure.subplots()
    _draw_equal_f1(axes)
    lines, names = [], []
    for number, (runs, test) in enumerate(zip(groups.values(), tests, strict=True)):
        curves = [_draw_curve(axes, run, f"C{number}") for run in runs]
        lines.append(curves[0])
        name = str(runs[0]["model"]) + (", TTA" if runs[0].get("tta") else "")
        name += "" if is_one_test else f" on {test}"
        names.append(f"{name}: cODS {mean(run['cODS'] for run in runs):.4f}")
    axes.set(xlabel="Recall", ylabel="Precision", aspect="equal")
    axes.set_title(tests[0] if is_one_test else "", parse_math=False)
    for text in axes.legend(lines, names, loc="lower left", fontsize=8).get_texts():
        text.set_parse_math(False)
    with atomic_path(path, keep_earlier=True) as partial:
        figure.savefig(partial, dpi=150)


def _draw_equal_f1(axes: Axes) -> None:
    steps = np.linspace(0, 1, 101)
    lines = axes.contour(
        steps, steps, harmonic_mean(steps[:, None], steps), np.arange(1, 10) / 10, colors="0.85"
    )
    axes.clabel(lines, fmt="F1 %.1f", fontsize=7, colors="0.5")


def _draw_curve(axes: Axes, result: Result, colour: str) -> Line2D:
    """With a dot at the best F1."""
    recall, precision = (np.array(result["curve"][key]) for key in ("recall", "precision"))
    best = harmonic_mean(recall, precision).argmax()
    drawn = recall + precision > 0  # Above the highest score there is no precision to draw.
    axes.plot(recall[best], precision[best], "o", color=colour)
    return axes.plot(recall[drawn], precision[drawn], color=colour)[0]
