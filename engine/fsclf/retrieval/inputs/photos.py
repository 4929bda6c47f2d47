"""Finding photos, and reading them as a viewer shows them."""

import hashlib
import io
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from fsclf.errors import DataError, require_extra
from fsclf.runtime.progress import log

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".heic", ".heif", ".avif", ".tif", ".tiff", ".bmp", ".gif")
FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "TIFF", "BMP", "GIF", "AVIF")
MAX_PIXELS = 175_000_000


class Unreadable(DataError):
    """One photo cannot be used. The others still can."""


@dataclass(frozen=True)
class Photo:
    """A file, and its `source`: the folder, link target or mounted drive through which it was found."""

    path: str
    source: str
    status: os.stat_result

    @property
    def stamp(self) -> str:
        """Changes whenever the content may have. An editor can put the modification time back, but not `ctime`."""
        return f"{self.status.st_size} {self.status.st_mtime_ns} {self.status.st_ctime_ns}"


def is_photo_name(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) and not name.startswith(".")


def walk(folders: Iterable[str]) -> list[Photo]:
    """Each real photo under the folders once, in a fixed order. Follows links and leaves out hidden names."""
    visited: set[str] = set()
    found = [photo for folder in map(os.path.realpath, folders) for photo in _descend(folder, folder, visited)]
    once: dict[object, Photo] = {}
    for photo in sorted(found, key=lambda photo: os.path.islink(photo.path)):
        once.setdefault((photo.status.st_dev, photo.status.st_ino or photo.path), photo)
    return list(once.values())


def _descend(folder: str, source: str, visited: set[str]) -> Iterator[Photo]:
    if folder in visited:
        return
    visited.add(folder)
    try:
        names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except OSError as error:
        log.warning(f"skipped the folder {folder}: {error.strerror}")
        return
    for path in (os.path.join(folder, name) for name in names):
        if is_photo_name(os.path.basename(path)) and os.path.isfile(path):
            with suppress(FileNotFoundError):
                yield Photo(path, source, os.stat(path))
        elif os.path.isdir(path):
            real = os.path.realpath(path)
            yield from _descend(real, real if real != path or os.path.ismount(real) else source, visited)


def digest(path: str) -> bytes:
    """What identifies a photo under any name."""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()[:16]


def read(path: str, side: int, *, square: bool = True) -> "Image":
    """The photo in sRGB, upright and on white: squeezed to `side` x `side`, or else shrunk to fit in that."""
    _set_up_pillow()
    from PIL import Image, ImageOps

    too_large = Unreadable(f"over the limit of {MAX_PIXELS // 10**6} megapixels")
    try:
        with Image.open(path, formats=FORMATS) as file:
            if file.width * file.height > MAX_PIXELS:
                raise too_large
            file.draft(None, (side, side))  # a JPEG decodes at down to an eighth of its size
            image = _eight_bit(ImageOps.exif_transpose(file))
            shrink = min(1, side / max(image.size))
            size = (
                (side, side) if square else (max(1, round(image.width * shrink)), max(1, round(image.height * shrink)))
            )
            return _displayed(
                image.resize(size, Image.Resampling.BICUBIC, reducing_gap=3), file.info.get("icc_profile")
            )
    except (Unreadable, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except Exception as error:  # decoders raise anything at all on damaged bytes
        raise Unreadable(getattr(error, "strerror", None) or "not a readable image") from error


@cache
def _set_up_pillow() -> None:
    require_extra("search", "PIL", "pillow_heif")
    from pillow_heif import register_heif_opener

    register_heif_opener()
    warnings.filterwarnings("ignore", module=r"PIL\.")  # remarks on odd EXIF, and on sizes that MAX_PIXELS allows


def _eight_bit(image: "Image") -> "Image":
    """The image in a mode that resizes smoothly. Pillow's own conversion clips deep images to white."""
    from PIL import Image

    if image.mode.startswith(("I", "F")):
        levels = np.nan_to_num(np.asarray(image, np.float32))
        white = 65535 if image.mode.startswith("I;16") else levels.max() or 1
        return Image.fromarray((levels * (255 / white)).clip(0, 255).round().astype(np.uint8))
    if image.has_transparency_data:
        return image.convert("RGBA")
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")


def _displayed(image: "Image", profile: bytes | None) -> "Image":
    from PIL import Image, ImageCms

    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    if profile:
        with suppress(ImageCms.PyCMSError):  # viewers ignore a profile that is damaged or does not fit
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
    return image.convert("RGB")
