"""The bytes of a file or a pipe, unpacked and ready to be read more than once."""

import os
import re
import shutil
from importlib import import_module
from typing import IO

from fsclf.errors import DataError
from fsclf.runtime.files import PathLike, Spool
from fsclf.tables import limits

SPOOLED_IN_MEMORY = 32 << 20
CHUNK_BYTES = 1 << 20

_PACKINGS = {  # the first bytes, and the module that unpacks them
    "gzip": (rb"\x1f\x8b", "gzip"),
    "bzip2": (rb"BZh[1-9]1AY&SY", "bz2"),
    "xz": (rb"\xfd7zXZ\x00", "lzma"),
}


def seekable(source: PathLike | IO[bytes], name: str) -> IO[bytes]:
    """A file of our own, which the caller closes."""
    file: IO[bytes]
    if not isinstance(source, str | os.PathLike):
        file = _spooled(source)
    elif os.path.isfile(source):
        file = open(source, "rb")  # noqa: SIM115
    else:
        with open(source, "rb") as pipe:
            file = _spooled(pipe)
    opening = file.read(10)
    file.seek(0)
    for packing, (signature, module) in _PACKINGS.items():
        if re.match(signature, opening):
            return _unpacked(file, name, packing, module)
    return file


def _spooled(stream: IO[bytes]) -> IO[bytes]:
    copy = Spool(SPOOLED_IN_MEMORY)
    shutil.copyfileobj(stream, copy, CHUNK_BYTES)
    copy.seek(0)
    return copy


def _unpacked(file: IO[bytes], name: str, packing: str, module: str) -> IO[bytes]:
    plain = Spool(SPOOLED_IN_MEMORY)
    with file, import_module(module).open(file) as packed:
        while chunk := _next_chunk(packed, name, packing):
            plain.write(chunk)
            limits.check_unpacked(plain.tell(), file.tell(), name)
    plain.seek(0)
    return plain


def _next_chunk(packed: IO[bytes], name: str, packing: str) -> bytes:
    try:
        return packed.read(CHUNK_BYTES)
    except Exception:  # each of the three modules has errors of its own
        raise DataError(f"{name} is a damaged or unfinished {packing} file; copy it again") from None
