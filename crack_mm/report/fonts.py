"""Text of any script, as markup for ReportLab's paragraphs."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from xml.sax.saxutils import escape

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFError, TTFont

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"
# PDF readers bring these fonts themselves. Each goes with the encoding of what it can show.
EAST_ASIAN = {"HeiseiKakuGo-W5": "shift_jis", "STSong-Light": "gbk", "HYGothic-Medium": "euc_kr"}


@cache
def register_fonts() -> None:
    """Matplotlib ships DejaVu, which has the Latin, Greek and Cyrillic letters."""
    package = find_spec("matplotlib")
    assert package and package.origin
    folder = Path(package.origin).parent / "mpl-data" / "fonts" / "ttf"
    for name in (REGULAR, BOLD):
        pdfmetrics.registerFont(TTFont(name, folder / f"{name}.ttf"))


def markup(text: str) -> str:
    """Shows as it is. A letter that no font has is spelt out by its number."""
    parts = []
    for font, letters in groupby(" ".join(text.split()), _font_for):
        run = "".join(letters)
        if font is None:
            parts += [f"[U+{ord(letter):04X}]" for letter in run]
        else:
            parts.append(
                escape(run) if font == REGULAR else f'<font name="{font}">{escape(run)}</font>'
            )
    return "".join(parts)


@cache
def _font_for(letter: str) -> str | None:
    register_fonts()
    if ord(letter) in pdfmetrics.getFont(REGULAR).face.charToGlyph:
        return REGULAR
    for font in _system_fonts():
        if ord(letter) in font.face.charToGlyph:
            pdfmetrics.registerFont(font)
            return font.fontName
    for name, encoding in EAST_ASIAN.items():
        if letter.encode(encoding, "ignore"):
            pdfmetrics.registerFont(UnicodeCIDFont(name))
            return name
    return None


def _system_fonts() -> Iterator[TTFont]:
    return filter(None, map(_open_font, _font_files()))


@cache
def _font_files() -> list[str]:
    from matplotlib.font_manager import findSystemFonts

    return sorted(findSystemFonts(), key=lambda path: (len(Path(path).name), path))


@cache
def _open_font(path: str) -> TTFont | None:
    with suppress(TTFError, OSError):  # ReportLab takes TrueType outlines alone.
        return TTFont(f"system{_font_files().index(path)}", path)
    return None
