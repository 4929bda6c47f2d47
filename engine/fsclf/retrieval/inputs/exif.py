"""When a photo was taken and with which camera, and which way is up."""

import re
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Exif

MAKE, MODEL, ORIENTATION, CHANGED = 0x010F, 0x0110, 0x0112, 0x0132
EXPOSURE_SECTION, TAKEN, DIGITISED = 0x8769, 0x9003, 0x9004
DATE = re.compile(r"\s*(\d{4})\D(\d\d)\D(\d\d)(?:\D(\d\d)\D(\d\d)\D(\d\d))?")


def read_ahead(exif: "Exif") -> None:
    """Fetch the tags that are used later. Pillow reads those of a TIFF on demand, from a file that may have closed."""
    for tag in (MAKE, MODEL, ORIENTATION, CHANGED, TAKEN):
        exif.get(tag)
    exif.get_ifd(EXPOSURE_SECTION)


def taken(exif: "Exif") -> str:
    """The time on the camera's clock, as `2021-06-30 14:05:00`; empty if there is none."""
    exposure = {}
    with suppress(Exception):  # Pillow raises anything at all on damaged EXIF, which does not spoil the picture
        exposure = exif.get_ifd(EXPOSURE_SECTION)
    for value in (exposure.get(TAKEN), exif.get(TAKEN), exposure.get(DIGITISED), exif.get(CHANGED)):
        if found := DATE.match(_text(value)):
            year, month, day, hour, minute, second = map(int, found.groups("0"))
            with suppress(ValueError):  # a camera whose clock was never set writes zeros
                return str(datetime(year, month, day, hour, minute, second))
    return ""


def camera(exif: "Exif") -> str:
    """The maker and the model. Many models already begin with their maker's name."""
    make, model = _text(exif.get(MAKE)), _text(exif.get(MODEL))
    brand = make.partition(" ")[0].casefold()
    return model if model.casefold().startswith(brand) else f"{make} {model}".strip()


def _text(value: object) -> str:
    text = value.decode("latin-1") if isinstance(value, bytes) else value
    return text.partition("\0")[0].strip()[:100] if isinstance(text, str) else ""
