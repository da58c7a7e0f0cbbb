"""What a camera notes of a photo. A note that cannot be read is left out, as viewers do."""

import math
import warnings
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

warnings.filterwarnings("ignore", module="PIL.TiffImagePlugin")  # It warns of each odd tag.


@dataclass(frozen=True)
class Exif:
    """`time` is in ISO 8601, and the position in degrees north and east."""

    orientation: int = 1
    time: str | None = None
    latitude: float | None = None
    longitude: float | None = None


def exif_of_image(image: Image.Image) -> Exif:
    with suppress(Exception):  # Damaged notes raise almost anything.
        # Pillow's own method for a PNG would decode it all, to look behind the pixels.
        return _read(Image.Image.getexif(image))
    return Exif()


def exif_of_tiff(path: Path) -> Exif:
    with suppress(Exception), path.open("rb") as file:
        notes = Image.Exif()
        notes.load_from_fp(file)
        return _read(notes)
    return Exif()


def _read(notes: Image.Exif) -> Exif:
    orientation = notes.get(Base.Orientation, 1)
    return Exif(
        int(orientation) if orientation in range(1, 9) else 1, _time(notes), *_position(notes)
    )


def _time(notes: Image.Exif) -> str | None:
    with suppress(Exception):
        shot = notes.get_ifd(IFD.Exif)
        text = (shot.get(Base.DateTimeOriginal) or notes[Base.DateTime])[:19]
        zone = str(shot.get(Base.OffsetTimeOriginal, "")).strip("\0 :")
        return datetime.strptime(text + zone, "%Y:%m:%d %H:%M:%S" + "%z" * bool(zone)).isoformat()
    return None


def _position(notes: Image.Exif) -> tuple[float | None, float | None]:
    def degrees(parts: tuple, side: str) -> float:
        size = sum(abs(float(part)) / 60**place for place, part in enumerate(parts))
        return round(-size if side[:1] in "SW" else size, 7)

    with suppress(Exception):
        fix = notes.get_ifd(IFD.GPSInfo)
        north = degrees(fix[GPS.GPSLatitude], fix[GPS.GPSLatitudeRef] or "N")
        east = degrees(fix[GPS.GPSLongitude], fix[GPS.GPSLongitudeRef] or "E")
        # A camera without a fix writes zeros.
        if abs(north) <= 90 and abs(east) <= 180 and math.hypot(north, east) > 0:
            return north, east
    return None, None
