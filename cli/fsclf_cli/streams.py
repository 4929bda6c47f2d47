"""Standard input and output in a pipeline."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from fsclf import UsageError
from fsclf.files import replacing

HELD_IN_MEMORY = 16 << 20


def source(path: str) -> str | IO[bytes]:
    """What the library should read for this argument."""
    if path != "-":
        return path
    if sys.stdin.isatty():
        raise UsageError("no input: name a file, or pipe one in (--help has an example)")
    return sys.stdin.buffer


def model(path: str) -> Any:
    from fsclf import storage

    origin = source(path)
    return storage.load(origin) if isinstance(origin, str) else storage.from_bytes(origin.read(), "standard input")


@contextmanager
def destination(path: Path | None) -> Iterator[IO[bytes]]:
    """A file or standard output, which gets nothing until the block has succeeded."""
    if path is not None and str(path) != "-":
        with replacing(path) as file:
            yield file
        return
    with SpooledTemporaryFile(HELD_IN_MEMORY) as held:
        yield held
        held.seek(0)
        shutil.copyfileobj(held, sys.stdout.buffer, 1 << 20)
        sys.stdout.buffer.flush()


def write_text(text: str, path: Path | None = None) -> None:
    with destination(path) as file:
        file.write(f"{text}\n".encode(errors="surrogateescape"))
