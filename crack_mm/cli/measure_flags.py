"""The flags that `predict` and `measure` share."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from crack_mm.measurement.cracks import MIN_LENGTH
from crack_mm.survey.measuring import Measuring


def add_measure_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--mm-per-px",
        type=_pixel_size,
        metavar="X[,Y]",
        help="a pixel's width and height (default: a GeoTIFF's own, or else results in pixels)",
    )
    parser.add_argument(
        "--width-classes",
        type=_limits,
        default=(),
        metavar="A,B,...",
        help="sort cracks into classes at these widths, in the unit of the results",
    )
    parser.add_argument(
        "--min-length",
        type=lambda text: _numbers(text, most=1, zero=True)[0],
        default=MIN_LENGTH,
        metavar="PX",
        help=f"list no crack shorter than this many pixels (default: {MIN_LENGTH:g})",
    )


def measuring(args: Namespace) -> Measuring:
    return Measuring(args.mm_per_px, args.width_classes, args.min_length)


def _pixel_size(text: str) -> tuple[float, float]:
    sizes = _numbers(text, most=2)
    return sizes[0], sizes[-1]


def _limits(text: str) -> tuple[float, ...]:
    limits = _numbers(text, most=20)
    if list(limits) != sorted(set(limits)):
        raise ArgumentTypeError(f"{text!r} does not rise. Give limits such as 0.3,1,3")
    return limits


def _numbers(text: str, most: int, zero: bool = False) -> tuple[float, ...]:
    try:
        numbers = tuple(map(float, text.split(",")))
    except ValueError:
        numbers = (math.nan,)
    if len(numbers) > most or not all(1e-9 < n < 1e9 or (zero and n == 0) for n in numbers):
        raise ArgumentTypeError(
            f"{text!r} is not up to {most} positive numbers. Write decimals with a point, as in 0.5"
        )
    return numbers
