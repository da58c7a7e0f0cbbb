"""A photo beside its marks, in a PDF."""

from pathlib import Path

from reportlab.lib.colors import Color
from reportlab.platypus import Flowable

from crack_mm.report.fonts import BOLD
from crack_mm.report.overlays import Colour, spaced_numbers
from crack_mm.report.summary import Row

GAP, TALLEST = 8, 250  # In points.


def pdf_colour(colour: Colour) -> Color:
    return Color(*(level / 255 for level in colour))


class Plate(Flowable):
    """The file holds the picture once, and the marks as lines."""

    def __init__(self, row: Row, picture: Path | None, colours: dict[str | None, Colour]) -> None:
        super().__init__()
        self.row, self.picture, self.colours = row, picture, colours

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        rows, columns = self.row.record.shape
        self.zoom = min((width - GAP) / 2 / columns, TALLEST / rows)
        self.size = self.zoom * columns, self.zoom * rows
        return width, self.size[1]

    def draw(self) -> None:
        canvas, (width, height) = self.canv, self.size
        for left in (0, width + GAP):
            if self.picture:
                canvas.drawImage(str(self.picture), left, 0, width, height)
        canvas.translate(width + GAP, height)
        canvas.setLineWidth(0.7)
        canvas.setLineJoin(1)
        for crack in self.row.cracks:
            canvas.setStrokeColor(pdf_colour(self.colours[crack.width_class]))
            course = canvas.beginPath()
            for line in crack.lines:
                first, *others = ((line + 0.5) * (self.zoom, -self.zoom)).tolist()
                course.moveTo(*first)
                for point in others:
                    course.lineTo(*point)
            canvas.drawPath(course)
        canvas.setFont(BOLD, 6)
        for number, place in spaced_numbers(self.row.cracks, self.zoom, 10):
            x, y = min(place.real + 2, width - 9), max(-place.imag - 7, 2 - height)
            for shift, level in ((0.4, 0), (-0.4, 0), (0, 1)):
                canvas.setFillGray(level)
                canvas.drawString(x + shift, y - shift, str(number))
