"""Files that are written whole or not at all, temporary ones, and what to say of text that cannot be decoded."""

import codecs
import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeAlias

from fsclf.errors import DataError, UsageError

PathLike: TypeAlias = str | os.PathLike[str]

OPEN_FILES = "/proc/self/fd"


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a draft that takes the place of `path` once the block has succeeded."""
    if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe has no earlier content to protect
        with naming(path), open(path, "wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    draft = target.with_name(f".fsclf-{os.urandom(6).hex()}.part")
    try:
        with naming(path, draft):
            nameless = _open_nameless(target.parent)
            with nameless or open(draft, "xb") as stream:
                if target.exists():
                    os.chmod(stream.fileno() if nameless else draft, stat.S_IMODE(target.stat().st_mode))
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
                if nameless:  # with a folder's descriptor, which an absolute path ignores, the link is followed
                    os.link(f"{OPEN_FILES}/{stream.fileno()}", draft, src_dir_fd=stream.fileno())
            draft.replace(target)
    finally:
        if draft.exists():
            draft.unlink()


def _open_nameless(folder: Path) -> IO[bytes] | None:
    """A new file without a name, of which not even a killed process leaves a trace, if the system offers one."""
    if hasattr(os, "O_TMPFILE") and os.path.isdir(OPEN_FILES):
        with suppress(OSError):
            return open(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


@contextmanager
def naming(name: PathLike, draft: Path | None = None) -> Iterator[None]:
    """Give this name to the system's errors that name no file, as those of writing do not, or only a draft."""
    try:
        yield
    except OSError as error:
        if error.strerror and (error.filename is None or (draft and str(draft) in (error.filename, error.filename2))):
            error.filename = os.fspath(name)
        raise


class Spool(tempfile.SpooledTemporaryFile[bytes]):
    """Bytes in memory, or past a size in the system's temporary folder. If that fills up, the error names it."""

    def write(self, content: Any) -> int:
        try:
            count = super().write(content)
            self.flush()  # so that the error comes now
        except OSError as error:
            with suppress(OSError):
                self.close()
            error.filename = f"the temporary folder {tempfile.gettempdir()} (TMPDIR names another)"
            raise
        return count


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
