"""One measured crack."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal

import numpy as np


@dataclass(frozen=True, repr=False, kw_only=True, slots=True)
class Crack:
    """The attributes are the columns of `cracks.csv`; docs/measuring.md describes each.

    Attributes:
        lines: The centre line of each branch, as (K, 2) float32 pixels: x and y.
    """

    image: str = ""
    crack: int = 0
    unit: str
    length: float
    mean_width: float | None = None
    p95_width: float | None = None
    max_width: float | None = None
    unresolved: bool | None = None
    width_class: str | None = None
    area: float | None = None
    direction: float
    touches_border: bool
    x: int
    y: int
    left: int
    top: int
    right: int
    bottom: int
    confidence: float | None = None
    width_uncertainty: float | None = None
    max_width_uncertainty: float | None = None
    length_uncertainty: float
    width_source: Literal["photo", "mask"] | None = None
    widest_x: int | None = None
    widest_y: int | None = None
    pattern: Literal["single", "branching", "network"]
    network_area: float | None = None
    reviewed: bool = False
    lines: list[np.ndarray] = field(compare=False)

    @property
    def figures(self) -> dict[str, Any]:
        """Its row of `cracks.csv`."""
        return {name: getattr(self, name) for name in COLUMNS}

    @property
    def paths(self) -> list[np.ndarray]:
        """The lines as complex points: x + iy."""
        return [line.astype(float).view(complex).ravel() for line in self.lines]

    def __repr__(self) -> str:
        width = "width cannot be told"
        if self.mean_width is not None and not self.unresolved:
            width = f"{self.mean_width:g} +/- {self.width_uncertainty:g} wide"
        return f"<Crack {self.crack}: {self.length:,.1f} {self.unit} long, {width}>"


COLUMNS = tuple(column.name for column in fields(Crack) if column.name != "lines")


def rounded(value: float, digits: int = 6) -> float:
    return float(f"{value:.{digits}g}")
