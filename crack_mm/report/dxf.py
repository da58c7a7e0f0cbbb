"""Cracks as a drawing: the photos' frames side by side, at full size in the results' unit."""

import math
import re
from pathlib import Path
from typing import Any

import ezdxf
import numpy as np

from crack_mm.measurement.crack import Crack
from crack_mm.measurement.scale import Scale
from crack_mm.report.summary import Row, Summary

FRAMES, LABELS, UNCLASSED = "photos", "labels", "cracks"
APPLICATION = "CRACK_MM"


def write_dxf(path: Path, summary: Summary) -> None:
    rows = [row for row in summary.rows if row.cracks]
    units = {row.record.scale.unit for row in rows}
    drawing = ezdxf.new("R2010", units=ezdxf.units.MM if "mm" in units else 0)
    drawing.appids.add(APPLICATION)
    for name in (FRAMES, LABELS):
        drawing.layers.add(name, color=8)
    colours = summary.colours
    for name in summary.classes.names:
        drawing.layers.add(name).rgb = colours[name]

    frames = [_frame(row) for row in rows]
    cell = 1.2 * max((max(np.ptp(f.real), np.ptp(f.imag)) for f in frames), default=0)
    columns = math.ceil(math.sqrt(len(rows)))
    for index, (row, frame) in enumerate(zip(rows, frames, strict=True)):
        place = cell * complex(index % columns, index // columns)
        shift = place - complex(frame.real.min(), frame.imag.min())
        _draw_frame(drawing.modelspace(), row, frame + shift)
        for crack in row.cracks:
            in_pixels = len(units) > 1 and crack.unit == "px"
            layer = crack.width_class or f"{UNCLASSED}{' in px' * in_pixels}"
            if layer not in drawing.layers:
                drawing.layers.add(layer).rgb = colours[crack.width_class]
            _draw_crack(drawing.modelspace(), crack, row.record.scale, shift, layer)
            middle = row.record.scale.on_surface(np.array([complex(crack.x, crack.y)])) + shift
            number = f"{crack.crack}{' (reviewed)' * crack.reviewed}"
            _write(drawing.modelspace(), number, middle, np.ptp(frame.real) / 100)
    drawing.saveas(path)


def _draw_crack(space: Any, crack: Crack, scale: Scale, shift: complex, layer: str) -> None:
    """A reviewed crack is drawn bolder. Each line carries its photo's name and its number."""
    style = dict(layer=layer, lineweight=50 if crack.reviewed else 13)
    facts = [(1000, _literal(crack.image[-60:])), (1071, crack.crack), (1070, int(crack.reviewed))]
    for points in crack.paths:
        line = space.add_lwpolyline(_upright(scale.on_surface(points) + shift), dxfattribs=style)
        line.set_xdata(APPLICATION, facts)


def _frame(row: Row) -> np.ndarray:
    height, width = row.record.shape
    corners = np.array([0, width, complex(width, height), 1j * height]) - (0.5 + 0.5j)
    return row.record.scale.on_surface(corners)


def _draw_frame(space: Any, row: Row, frame: np.ndarray) -> None:
    """In single lines, so that every polyline in the file is a crack."""
    corners = _upright(frame)
    for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
        space.add_line(start, end, dxfattribs=dict(layer=FRAMES))
    size = np.ptp(frame.real) / 50
    title = f"{row.entry.label} ({row.record.scale.unit}, {row.state})"
    _write(space, title, frame[:1] - 0.5j * size, size)


def _write(space: Any, text: str, place: np.ndarray, size: float) -> None:
    style = dict(layer=LABELS, insert=_upright(place)[0])
    space.add_text(_literal(text), height=size, dxfattribs=style)


def _upright(points: np.ndarray) -> list[tuple[float, float]]:
    """A drawing's y points up."""
    return list(zip(points.real.tolist(), (-points.imag).tolist(), strict=True))


def _literal(text: str) -> str:
    """CAD programs read `%%d`, `^J` and `\\U+00B0` as codes."""
    text = re.sub(r"[\x00-\x1f]", " ", text).replace("^", "^ ")
    return re.sub(r"\\(?=[UM]\+)", r"\\U+005C", text).replace("%%", "%%%%%%")
