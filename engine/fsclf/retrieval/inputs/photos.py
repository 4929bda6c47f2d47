"""Which files are photos, and what identifies one."""

import hashlib
import os
from dataclasses import dataclass

from fsclf.errors import UsageError

RAW_SUFFIXES = (
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".iiq", ".kdc", ".mef", ".mos"),
    *(".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srf", ".srw", ".x3f"),
)
CAMERA_SUFFIXES = (".jpg", ".jpeg", ".jpe", ".heic", ".heif", ".hif")  # what a camera saves beside a RAW file
SUFFIXES = (*CAMERA_SUFFIXES, ".jfif", ".mpo", ".png", ".webp", ".avif", ".tif", ".tiff", ".bmp", ".gif", *RAW_SUFFIXES)

RAW_SAMPLES, SAMPLE_BYTES = 16, 1 << 17


@dataclass(frozen=True)
class Photo:
    """A file, and its `source`: the folder, link target or mounted drive through which it was found."""

    path: str
    source: str
    status: os.stat_result


def is_photo_name(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def is_other_picture(name: str) -> bool:
    """Whether the name is that of a video, or of an image in a format that is not read."""
    from mimetypes import guess_type

    return (guess_type(name)[0] or "").startswith(("video/", "image/"))


def is_raw_name(name: str) -> bool:
    return name.lower().endswith(RAW_SUFFIXES)


def refuse_path_as_words(words: str) -> None:
    """A path would be encoded like any other text, and give hits that only look like an answer."""
    if is_photo_name(words) and os.path.isfile(words):
        raise UsageError(f"{words} is a photo; to find its like, put --image before it")
    if os.sep in words and words.strip(os.sep) and os.path.isdir(words):
        raise UsageError(f"{words} is a folder; to search only there, put --under before it")


def stamp(status: os.stat_result) -> str:
    """Changes whenever the content may have. An editor can put the modification time back, but not `ctime`."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def digest(path: str) -> bytes:
    """What identifies a photo under any name.

    Most of a RAW file is never decoded, and its noise is unlike any other's, so samples of it are enough.
    """
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        if not is_raw_name(path) or size <= RAW_SAMPLES * SAMPLE_BYTES:
            return hashlib.file_digest(file, "sha256").digest()[:16]
        samples = hashlib.sha256(str(size).encode())
        for number in range(RAW_SAMPLES):
            file.seek(number * (size - SAMPLE_BYTES) // (RAW_SAMPLES - 1))
            samples.update(file.read(SAMPLE_BYTES))
        return samples.digest()[:16]
