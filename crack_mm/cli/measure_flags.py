"""The flags that `predict` and `measure` share."""

import math
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from crack_mm.io.scale_table import PixelSize
from crack_mm.measurement.cracks import MIN_LENGTH
from crack_mm.measurement.measuring import Measuring
from crack_mm.measurement.scale import Scale

MOST_LIMITS = 20


def add_measure_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--mm-per-px",
        type=_pixel_size,
        metavar="X[xY]",
        help="a pixel's size, or its width and height, for photos with no other scale",
    )
    parser.add_argument(
        "--scales", type=Path, metavar="FILE", help="a table of `image` and `mm_per_px`"
    )
    parser.add_argument(
        "--marker-mm",
        type=positive_number,
        metavar="SIDE",
        help="take the scale from a marker in view, whose black square has this side",
    )
    parser.add_argument(
        "--width-classes",
        type=_limits,
        default=(),
        metavar="A,B,...",
        help="sort cracks into classes at these widths: in mm, or in px if no photo has a scale",
    )
    parser.add_argument(
        "--min-length",
        type=lambda text: 0.0 if re.fullmatch(r"0+(\.0*)?", text) else positive_number(text),
        default=MIN_LENGTH,
        metavar="PX",
        help=f"list no crack shorter than this many pixels (default: {MIN_LENGTH:g})",
    )


def measuring(args: Namespace) -> Measuring:
    return Measuring(Scale.given(args.mm_per_px), args.marker_mm, args.min_length)


def positive_number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 1e-9 < number < 1e9:
        raise ArgumentTypeError(
            f"{text!r} is not a positive number. Write decimals with a point, as in 0.5"
        )
    return number


def _pixel_size(text: str) -> PixelSize:
    if "," in text:
        raise ArgumentTypeError(
            f"{text!r} has a comma. Write one and a half as 1.5, and a pixel of 1 by 5 mm as 1x5"
        )
    sides = list(map(positive_number, text.lower().split("x", 1)))
    return sides[0], sides[-1]


def _limits(text: str) -> tuple[float, ...]:
    limits = tuple(map(positive_number, text.split(",")))
    if list(limits) != sorted(set(limits)) or len(limits) > MOST_LIMITS:
        raise ArgumentTypeError(f"Give up to {MOST_LIMITS} rising limits, such as 0.3,1,3")
    return limits
