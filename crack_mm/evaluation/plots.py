"""The precision-recall plot."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from crack_mm.errors import InputError
from crack_mm.evaluation.measures import harmonic_mean
from crack_mm.evaluation.scorer import describe_protocol
from crack_mm.io.files import atomic_path


def plot_precision_recall(result: dict[str, Any], path: Path) -> None:
    """Draws the result's `curve` over lines of equal F1."""
    if path.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(f"Give {path} the suffix .png, .pdf or .svg.")
    figure = Figure(figsize=(5, 5), layout="constrained")
    axes = figure.subplots()
    steps = np.linspace(0, 1, 101)
    lines = axes.contour(
        steps, steps, harmonic_mean(steps[:, None], steps), np.arange(1, 10) / 10, colors="0.85"
    )
    axes.clabel(lines, fmt="F1 %.1f", fontsize=7, colors="0.5")
    recall, precision = (np.array(result["curve"][key]) for key in ("recall", "precision"))
    best = harmonic_mean(recall, precision).argmax()
    drawn = recall + precision > 0  # Above the highest score there is no precision to draw.
    axes.plot(recall[drawn], precision[drawn])
    axes.plot(recall[best], precision[best], "o", label=f"cODS {result['cODS']:.4f}")
    axes.set(xlabel="Recall", ylabel="Precision", aspect="equal")
    axes.set_title(f"{result['model']}\n{describe_protocol(result)}", parse_math=False)
    axes.legend(loc="lower left")
    with atomic_path(path, keep_earlier=True) as partial:
        figure.savefig(partial, dpi=150)
