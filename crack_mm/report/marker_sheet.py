"""A marker at its true size, on a page to print."""

from pathlib import Path

import numpy as np
from reportlab.lib.pagesizes import A4
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from crack_mm.measurement.markers import CELLS, marker_cells


def write_marker_sheet(path: Path, side_mm: float, number: int) -> None:
    """On A4, or on a larger page if the marker and its white margin need one."""
    side, cell = side_mm * mm, side_mm * mm / CELLS
    width = max(A4[0], side + 2 * cell)
    height = max(A4[1], width + 60 * mm)
    canvas = Canvas(str(path), (width, height))
    canvas.setViewerPreference("PrintScaling", "None")
    left, top = (width - side) / 2, (height + side) / 2
    black = canvas.beginPath()  # One path, since separate cells print with seams.
    for row, column in np.argwhere(marker_cells(number) == 0).tolist():
        black.rect(left + column * cell, top - (row + 1) * cell, cell, cell)
    canvas.drawPath(black, stroke=0, fill=1)
    canvas.setFont("Helvetica", 10)
    lines = (
        f"Print at 100%. The black square must measure {side_mm:g} mm. Use --marker-mm {side_mm:g}",
        "Keep a white margin as wide as one of its cells, and stick it flat beside the crack.",
    )
    for index, line in enumerate(lines):
        canvas.drawCentredString(width / 2, (24 - 5 * index) * mm, line)
    canvas.save()
