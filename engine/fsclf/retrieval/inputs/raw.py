"""Camera RAW files, read through LibRaw from the preview that the camera put in them."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from fsclf.errors import require_extra
from fsclf.retrieval.inputs import exif

if TYPE_CHECKING:
    from PIL.Image import Exif

ORIENTATION_OF_FLIP = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}  # LibRaw's numbers to those of EXIF
HEAD_BYTES = 1 << 18
TIFF_HEADER = re.compile(rb"II\*\0|MM\0\*|^II(?:RO|RS|U\0)|^MMOR")  # Olympus and Panasonic change its second half


@dataclass(frozen=True)
class Preview:
    content: bytes | np.ndarray  # a JPEG file, or pixels
    size: tuple[int, int]  # of the sensor's picture
    tags: "Exif"


def preview(path: str) -> Preview:
    require_extra("search", "rawpy")
    import rawpy

    with rawpy.RawPy() as raw, open(path, "rb") as file:
        tags = _tags(file)
        if path.isascii():
            raw.open_file(path)  # which reads only what is needed, but cannot take every name
        else:
            file.seek(0)
            raw.open_buffer(file)
        sizes = raw.sizes
        tags[exif.ORIENTATION] = ORIENTATION_OF_FLIP.get(sizes.flip, 1)
        return Preview(_content(raw), (sizes.width, sizes.height), tags)


def _content(raw: Any) -> bytes | np.ndarray:
    import rawpy

    try:
        return raw.extract_thumb().data
    except (rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError):
        return raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0)


def _tags(file: IO[bytes]) -> "Exif":
    """RAW formats are TIFF files, or hold one near their start. rawpy gives a date only after unpacking everything."""
    from PIL.Image import Exif

    head, tags = file.read(HEAD_BYTES), Exif()
    if found := TIFF_HEADER.search(head):
        usual_header = b"II*\0" if found[0].startswith(b"II") else b"MM\0*"
        with suppress(Exception):  # Pillow raises anything at all on damaged EXIF
            if head.startswith(usual_header):
                file.seek(0)
                tags.load_from_fp(file)
            else:
                tags.load(usual_header + head[found.end() :])
            exif.read_ahead(tags)
    return tags
