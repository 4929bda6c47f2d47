"""Files that are written whole or not at all, and what to say of text that cannot be decoded."""

import codecs
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeAlias

from fsclf.errors import DataError, UsageError

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a draft that takes the place of `path` once the block has succeeded."""
    if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe has no earlier content to protect
        with open(path, "wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    draft = target.with_name(f".fsclf-{os.urandom(6).hex()}.part")
    try:
        with open(draft, "xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = os.fspath(path)
        raise
    finally:
        if draft.exists():
            draft.unlink()


def codec(encoding: str) -> str:
    """The user's encoding, where UTF-8 may have a byte-order mark."""
    try:
        "".encode(encoding)
    except LookupError:
        raise UsageError(f"unknown --encoding {encoding!r}; common ones are cp1252, utf-16 and gb18030") from None
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding


@contextmanager
def decoding(name: str, encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        expected = encoding.removesuffix("-sig").upper()
        raise DataError(f"{name} is not {expected} text; name its encoding, as in --encoding cp1252") from None
