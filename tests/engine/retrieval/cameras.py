"""Files as cameras write them: photos with EXIF, and RAW files in the open DNG format."""

import io
import struct
from pathlib import Path

import numpy as np
from PIL import Image

BYTE, TEXT, SHORT, LONG = 1, 2, 3, 4  # TIFF's types


def scene(seed, size=(160, 120)):
    """A picture with detail at every scale, as a real one has."""
    random = np.random.default_rng(seed)
    layers = (Image.fromarray(random.integers(0, 256, (side, side, 3), np.uint8)) for side in (3, 7, 16, 40))
    mixed = np.average([layer.resize(size) for layer in layers], axis=0, weights=[3, 3, 2, 1])
    return Image.fromarray(mixed.astype(np.uint8))


def shoot(path, picture, taken=None, make=None, model=None, **options):
    exif = Image.Exif()
    exif.update({tag: value for tag, value in ((0x010F, make), (0x0110, model)) if value})
    if taken:
        exif.get_ifd(0x8769)[0x9003] = taken
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    picture.save(path, exif=exif.tobytes(), **options)


def dng(path, picture, orientation=1, with_preview=True, quality=85):
    """The picture as a Bayer mosaic, and as a JPEG preview."""
    pixels = (np.asarray(picture) / 255) ** 2.2 * 65535
    mosaic = pixels[..., 1].astype("<u2")
    mosaic[::2, ::2], mosaic[1::2, 1::2] = pixels[::2, ::2, 0], pixels[1::2, 1::2, 2]
    picture.save(preview := io.BytesIO(), "JPEG", quality=quality)
    preview = preview.getvalue()
    second_directory, preview_start = 1024, 2048
    size = {256: (LONG, picture.width), 257: (LONG, picture.height), 278: (LONG, picture.height)}
    camera = {
        271: (TEXT, b"Pentax\0"),
        272: (TEXT, b"K-1\0"),
        274: (SHORT, orientation),
        306: (TEXT, b"2019:07:14 09:30:00\0"),
        50706: (BYTE, 1, 4, 0, 0),  # the version of DNG
    }
    of_preview = {254: (LONG, 1), 258: (SHORT, 8, 8, 8), 259: (SHORT, 7), 262: (SHORT, 6), 277: (SHORT, 3)}
    of_preview |= {273: (LONG, preview_start), 279: (LONG, len(preview)), 330: (LONG, second_directory)}
    of_mosaic = {254: (LONG, 0), 258: (SHORT, 16), 259: (SHORT, 1), 262: (SHORT, 32803), 277: (SHORT, 1)}
    of_mosaic |= {273: (LONG, preview_start + len(preview)), 279: (LONG, mosaic.nbytes)}
    of_mosaic |= {33421: (SHORT, 2, 2), 33422: (BYTE, 0, 1, 1, 2)}
    first = _directory(size | camera | (of_preview if with_preview else of_mosaic), 8)
    head = (b"II*\0\x08\0\0\0" + first).ljust(second_directory, b"\0") + _directory(size | of_mosaic, second_directory)
    Path(path).write_bytes(head.ljust(preview_start, b"\0") + preview + mosaic.tobytes())


def _directory(tags, start):
    entries, long_values = b"", b""
    for tag, (kind, *values) in sorted(tags.items()):
        content = values[0] if kind == TEXT else struct.pack(f"<{len(values)}{'xBxHI'[kind]}", *values)
        count = len(content) if kind == TEXT else len(values)
        if len(content) > 4:
            place = start + 6 + 12 * len(tags) + len(long_values)
            long_values, content = long_values + content, struct.pack("<I", place)
        entries += struct.pack("<HHI4s", tag, kind, count, content)
    return struct.pack("<H", len(tags)) + entries + bytes(4) + long_values
