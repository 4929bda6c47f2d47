"""Decoding a photo as a viewer shows it, and no larger than is needed."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fsclf.errors import DataError, FsclfError, require_extra
from fsclf.retrieval.inputs import exif, photos, raw

if TYPE_CHECKING:
    from PIL.Image import Exif, Image

OTHER_FORMATS = ("PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF")
MAX_MEGAPIXELS = 175
MAX_CAMERA_MEGAPIXELS = 260  # of a JPEG or HEIF, which can mostly be decoded at a fraction of its size
JPEG_START, JPEG_END = b"\xff\xd8\xff", b"\xff\xd9"
BICUBIC, LANCZOS = 3, 1  # as Pillow numbers its filters
TURNS = {2: 0, 3: 3, 4: 1, 5: 5, 6: 4, 7: 6, 8: 2}  # for each EXIF orientation, Pillow's number for what undoes it
FRAMES_TRIED = 8
MINIATURE = 24  # pixels a side

_changing_the_limit = threading.Lock()


class Unreadable(DataError):
    """One photo cannot be used. The others still can."""


class Details(NamedTuple):
    """What an index keeps of a photo, besides its vector."""

    taken: str
    camera: str
    pixels: int  # how many the original has
    miniature: bytes  # in RGB, squeezed to a square; copies are recognised by it


@dataclass(frozen=True)
class Picture:
    """A decoded photo, still as it was stored. It is turned upright and into sRGB once it has been made small."""

    image: "Image"
    tags: "Exif"
    profile: bytes | None
    full_size: tuple[int, int]

    @property
    def upright_size(self) -> tuple[int, int]:
        width, height = self.full_size
        return (height, width) if self.tags.get(exif.ORIENTATION) in (5, 6, 7, 8) else (width, height)

    def squeezed(self, side: int, filter: int = BICUBIC) -> "Image":
        return self._displayed(self.image.resize((side, side), filter, reducing_gap=3))

    def fitted(self, side: int) -> "Image":
        """In its own proportions, within a square of this side."""
        shrink = min(1, side / max(self.image.size))
        width, height = (max(1, round(length * shrink)) for length in self.image.size)
        return self._displayed(self.image.resize((width, height), BICUBIC, reducing_gap=3))

    def details(self) -> Details:
        width, height = self.full_size
        miniature = self.squeezed(MINIATURE, LANCZOS).tobytes()
        return Details(exif.taken(self.tags), exif.camera(self.tags), width * height, miniature)

    def _displayed(self, image: "Image") -> "Image":
        from PIL import Image

        if (turn := TURNS.get(self.tags.get(exif.ORIENTATION, 1))) is not None:
            image = image.transpose(Image.Transpose(turn))
        if image.mode == "RGBA":
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
        if self.profile and (to_srgb := _colour_transform(self.profile, image.mode)):
            image = to_srgb.apply(image)
        return image.convert("RGB")


def decode(path: str, side: int) -> Picture:
    """The photo at a size of at least `side` pixels each way, if it has that many."""
    _set_up_pillow()
    try:
        if photos.is_raw_name(path):
            return _from_raw(raw.preview(path), side)
        with open(path, "rb") as file:
            return _from_file(file, side)
    except (FsclfError, MemoryError):
        raise
    except Exception as error:  # decoders raise anything at all on damaged bytes
        raise Unreadable(getattr(error, "strerror", None) or "not a readable image") from error


@cache
def _set_up_pillow() -> None:
    require_extra("search", "PIL", "pillow_heif")
    warnings.filterwarnings("ignore", module=r"PIL\.")  # remarks on odd EXIF, and on sizes that our limits allow


def _from_raw(preview: raw.Preview, side: int) -> Picture:
    from PIL import Image

    if isinstance(preview.content, bytes):
        image = _from_file(io.BytesIO(preview.content), side).image
    else:
        image = Image.fromarray(preview.content.squeeze())
    return Picture(image, preview.tags, None, preview.size)


def _from_file(file: IO[bytes], side: int) -> Picture:
    image = _open(file)
    try:
        return _load(image, side)
    except OSError:
        if image.format != "JPEG":
            raise
    # Some phones leave the end marker off. If nothing else is missing, it makes no difference what is put before it.
    file.seek(0)
    content = file.read()
    first, second = (_load(_open(io.BytesIO(content + filler + JPEG_END)), side) for filler in (b"", b"\x55" * 64))
    if first.image.tobytes() != second.image.tobytes():
        raise Unreadable("cut short")
    return first


def _open(file: IO[bytes]) -> "Image":
    """Read the header. JPEG and HEIF go round `Image.open`, whose limit on size is below that of today's phones."""
    from PIL import Image

    start = file.read(12)
    file.seek(0)
    image: Image.Image
    if start.startswith(JPEG_START):
        from PIL.JpegImagePlugin import JpegImageFile

        with _without_pillows_limit():
            image, limit = JpegImageFile(file), MAX_CAMERA_MEGAPIXELS
    elif start[4:8] == b"ftyp" and start[8:11] != b"avi":
        from pillow_heif import HeifImageFile

        image, limit = HeifImageFile(file), MAX_CAMERA_MEGAPIXELS
    else:
        try:
            image, limit = Image.open(file, formats=OTHER_FORMATS), MAX_MEGAPIXELS
        except Image.DecompressionBombError:
            raise Unreadable(f"over the limit of {MAX_MEGAPIXELS} megapixels") from None
    if image.width * image.height > limit * 10**6:
        raise Unreadable(f"over the limit of {limit} megapixels")
    return image


@contextmanager
def _without_pillows_limit() -> Iterator[None]:
    """For reading a header. The limit holds for the whole process, so it is put back at once."""
    from PIL import Image

    with _changing_the_limit:
        usual, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = usual


def _load(image: "Image", side: int) -> Picture:
    full_size = image.size
    image.draft(None, (side, side))  # a JPEG decodes at down to an eighth of its size, and a HEIF gives its thumbnail
    image.load()
    is_animation = image.format in ("GIF", "WEBP", "PNG", "AVIF") and getattr(image, "is_animated", False)
    tags, profile = _tags(image), image.info.get("icc_profile")
    return Picture(_eight_bit(_clearest_frame(image) if is_animation else image), tags, profile, full_size)


def _tags(image: "Image") -> "Exif":
    from PIL.Image import Exif

    with suppress(Exception):  # damaged EXIF does not spoil the picture
        tags = image.getexif()
        exif.read_ahead(tags)
        return tags
    return Exif()


def _clearest_frame(animation: Any) -> "Image":
    """Of some frames from start to end, that with the most contrast. The first is often blank, or fading in."""

    def contrast(number: int) -> float:
        animation.seek(number)
        return float(np.std(animation.convert("L")))

    numbers = np.unique(np.linspace(0, animation.n_frames - 1, FRAMES_TRIED).round().astype(int)).tolist()
    animation.seek(max(numbers, key=contrast))
    return animation.copy()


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


@lru_cache(maxsize=16)
def _colour_transform(profile: bytes, mode: str) -> Any:
    """What turns colours into sRGB. As in viewers, a profile that is damaged or does not fit is ignored."""
    from PIL import ImageCms

    try:
        srgb, for_any_thread = ImageCms.createProfile("sRGB"), ImageCms.Flags.NOCACHE
        return ImageCms.buildTransform(io.BytesIO(profile), srgb, mode, "RGB", flags=for_any_thread)
    except ImageCms.PyCMSError:
        return None
