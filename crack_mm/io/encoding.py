"""Deciding, once for a data set, which mask values are crack."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from crack_mm.errors import InputError, listing
from crack_mm.io.drawings import class_key, decide_classes
from crack_mm.io.mask_values import MaskSurvey
from crack_mm.io.masks import brightness, format_value, parse_value, read_mask_values
from crack_mm.ops import CRACK, IGNORE

VOC_VOID = parse_value("#e0e0c0")  # What index 255 looks like in a PASCAL VOC palette.
MIN_CONTRAST = 32  # Below this, values are class numbers and not shades.
MIN_FLAT_PIXELS = 50  # In one mask, of a shade that is really a class.
# As a share of all pixels, by whether they keep off the border. More may be a dark background.
MOST_DARK_CRACK = {False: 0.2, True: 0.35}
MOST_CRACK = 0.6  # As a share of one mask. One with more may be inverted.
_NAME_IT = (
    "Name the crack's value with `--crack VALUE`, or `dataset_settings = dict(crack=[VALUE])` in "
    "the config."
)


@dataclass(frozen=True)
class MaskEncoding:
    """Either lists of values, or a `cut` in brightness for masks with soft edges."""

    crack: tuple[int, ...] = ()
    ignore: tuple[int, ...] = ()
    cut: float | None = None
    dark_cracks: bool = False

    def target(self, values: np.ndarray) -> np.ndarray:
        if self.cut is None:
            crack = _is_any(values, self.crack)
        else:
            crack = (brightness(values) > self.cut) != self.dark_cracks
        target = crack.view(np.uint8)
        if self.ignore:
            target[_is_any(values, self.ignore)] = IGNORE
        return target

    def read(self, path: Path) -> np.ndarray:
        return self.target(read_mask_values(path))

    def crack_pixels(self, counts: Counter[int]) -> int:
        is_crack = self.target(np.array(list(counts), int)) == CRACK
        return int(np.array(list(counts.values()), int)[is_crack].sum())

    def __str__(self) -> str:
        if self.cut is not None:
            crack = f"brightness {'up to' if self.dark_cracks else 'above'} {self.cut:g}"
        else:
            crack = _format(self.crack) or "absent"
        return f"crack is {crack}" + (f", ignored is {_format(self.ignore)}" if self.ignore else "")


def decide_encoding(
    surveys: Sequence[MaskSurvey],
    crack: Sequence[int | str] = (),
    ignore: Sequence[int | str] = (),
    legend: Mapping[int, str] | None = None,
) -> MaskEncoding:
    """The encoding of these masks, given the user's settings and an exporter's `legend`, if any."""
    counts: Counter[int] = Counter()
    for survey in surveys:
        counts.update(survey.counts)
    if legend and (named := _by_legend(counts, legend, crack, ignore)):
        return named
    encoding = _by_values(surveys, counts, crack, ignore)
    if not crack:
        _refuse_doubt(encoding, surveys, counts)
    return encoding


def _by_legend(
    counts: Counter[int],
    legend: Mapping[int, str],
    crack: Sequence[int | str],
    ignore: Sequence[int | str],
) -> MaskEncoding | None:
    """None if the legend does not explain every value, or if the settings are no class names."""
    names = {value: class_key(name) for value, name in legend.items()}
    if counts.keys() - names.keys() or set(map(class_key, [*crack, *ignore])) - {*names.values()}:
        return None
    used = [names[value] for value in counts if value]
    classes = decide_classes(used, list(names.values()), crack, ignore)
    return MaskEncoding(
        tuple(value for value in counts if names[value] in classes.crack),
        tuple(value for value in counts if names[value] in classes.ignore),
    )


def _refuse_doubt(
    encoding: MaskEncoding, surveys: Sequence[MaskSurvey], counts: Counter[int]
) -> None:
    shares = {s.path: encoding.crack_pixels(s.counts) / s.counts.total() for s in surveys}
    overall = encoding.crack_pixels(counts) / max(counts.total(), 1)
    background = [value for value, _ in counts.most_common(1)]
    shades = brightness(np.array([*background, *encoding.crack], int))
    is_dark = encoding.dark_cracks or (shades[1:] < shades[:1]).any()
    rim = sum((survey.rim for survey in surveys), Counter[int]())
    keeps_off_the_rim = encoding.crack_pixels(rim) < overall * rim.total()
    if is_dark and overall > MOST_DARK_CRACK[keeps_off_the_rim]:
        raise _refusal("No value clearly is the background", counts)
    if mostly := [str(path) for path, share in shares.items() if MOST_CRACK < share < 1]:
        raise InputError(
            f"If {encoding}, these masks are mostly crack:\n{listing(mostly)}\n"
            f"Are they inverted? Then mend them. {_NAME_IT}"
        )


def _by_values(
    surveys: Sequence[MaskSurvey],
    counts: Counter[int],
    crack: Sequence[int | str],
    ignore: Sequence[int | str],
) -> MaskEncoding:
    chosen, ignored = tuple(map(parse_value, crack)), tuple(map(parse_value, ignore))
    ignored = ignored or _conventional_ignore(surveys, counts, chosen)
    values = [value for value, _ in counts.most_common() if value not in ignored]
    if len(values) > 2 and (soft := _soft_encoding(surveys, values, ignored)):
        if chosen and not soft.target(np.array(chosen)).any():  # The user says it is inverted.
            return replace(soft, dark_cracks=not soft.dark_cracks)
        return soft
    if len(values) > 2 and any(survey.lossy for survey in surveys):
        raise InputError(
            "The masks are JPEG files of several classes or of class numbers, which JPEG blurs "
            "into each other. Export them as PNG."
        )
    if chosen and len(counts) > 1 and not counts.keys() & set(chosen):
        raise _refusal(f"The `crack` setting is {_format(chosen)}, which no mask holds", counts)
    if not chosen and len(values) > 2:
        odd = [str(survey.path) for survey in surveys if survey.counts.keys() & set(values[2:])]
        holders = f"\nThe rarer values are in:\n{listing(odd, 10)}"
        raise _refusal("The masks hold more than a background and a crack", counts, holders)
    return MaskEncoding(chosen or tuple(values[1:]), ignored)


def _conventional_ignore(
    surveys: Sequence[MaskSurvey], counts: Counter[int], chosen: tuple[int, ...]
) -> tuple[int, ...]:
    """255 beside class numbers, or the colour that a palette gives it."""
    if VOC_VOID in counts and (chosen or len(counts) == 3):
        return (VOC_VOID,)
    classes = counts.keys() - {255}
    numbered = classes == {0, 1} or (chosen and max(classes, default=0) < MIN_CONTRAST)
    if not numbered or 255 not in counts or 255 in chosen:
        return ()
    if not chosen and not any({1, 255} <= survey.counts.keys() for survey in surveys):
        raise InputError(
            "Some masks hold 0 and 1, others 0 and 255, and none holds all three. If both mark "
            "cracks, set `crack` to [1,255]; if 255 marks ignored pixels, set `ignore` to 255."
        )
    return (255,)


def _soft_encoding(
    surveys: Sequence[MaskSurvey], values: list[int], ignored: tuple[int, ...]
) -> MaskEncoding | None:
    """A cut at mid-range, if the values (commonest first) are two classes and their blur."""
    shades = brightness(np.array(values)).astype(float)
    distance = np.abs(shades - shades[0])
    if distance.max() < MIN_CONTRAST:
        return None
    share = distance / distance.max()  # 0 for the background, 1 for full crack.
    blurred = len(values) >= 5 and ((share > 0.2) & (share < 1)).any()
    middle = {value for value, s in zip(values, share, strict=True) if 0.2 < s < 0.8}
    third_class = any(
        value in middle and pixels >= MIN_FLAT_PIXELS
        for survey in surveys
        for value, pixels in survey.flat.items()
    )
    if third_class or not (blurred or any(survey.lossy for survey in surveys)):
        return None
    far = shades[distance.argmax()]
    return MaskEncoding((), ignored, float(shades[0] + far) / 2, bool(far < shades[0]))


def _refusal(reason: str, counts: Counter[int], more: str = "") -> InputError:
    found = ", ".join(f"{format_value(v)} ({n:,} px)" for v, n in counts.most_common(12))
    found += " and more" if len(counts) > 12 else ""
    return InputError(f"{reason}. Their values are {found}. {_NAME_IT}{more}")


def _is_any(values: np.ndarray, wanted: Sequence[int]) -> np.ndarray:
    found = np.zeros(values.shape, bool)
    for value in wanted:
        found |= values == value
    return found


def _format(values: Sequence[int]) -> str:
    return " or ".join(map(format_value, values))
