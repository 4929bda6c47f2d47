"""Where an index is, and how the paths in it are spelt."""

import os
from functools import cache
from pathlib import Path

from fsclf.retrieval.inputs.paths import relative
from fsclf.retrieval.store.schema import SIGNATURE
from fsclf.runtime.files import PathLike

USUAL_NAME = "fsclf.index"
FROM_HOME = f".{os.sep}"


def index_path(path: PathLike | None) -> Path:
    return Path(path or os.environ.get("FSCLF_INDEX") or USUAL_NAME)


def find_index(path: PathLike | None) -> tuple[Path, bool]:
    """The index to read, and whether it was found in a folder above the working one."""
    named = path or os.environ.get("FSCLF_INDEX") or os.path.exists(USUAL_NAME)
    above = None if named else index_over(Path.cwd())
    return above or index_path(path), above is not None


def index_over(folder: Path) -> Path | None:
    """The index of the usual name in this folder, or else in the nearest one above it."""
    candidates = (each / USUAL_NAME for each in (folder, *folder.parents))
    return next((path for path in candidates if os.access(path, os.R_OK) and is_index(path)), None)


def is_index(path: PathLike, to_write: bool = False) -> bool:
    """A command may not read its own outputs, so a file that it is `to_write` is opened for that."""
    if not os.path.isfile(path):
        return False
    with open(path, "r+b" if to_write else "rb") as file:
        return file.read(72)[68:] == SIGNATURE


class Home:
    """The folder of an index. Paths are stored as seen from it, so that a folder and its index can move together."""

    def __init__(self, index: Path) -> None:
        self.folder = str(index.resolve().parent)
        self._way_to = cache(lambda folder: relative(folder, self.folder))

    def stored(self, path: str) -> bytes:
        """A full path as `./` and the way from here, where there is one; any other name as it is."""
        if not os.path.isabs(path):
            return encoded(path)
        folder, name = os.path.split(path)
        return encoded(os.path.join(".", self._way_to(folder), name))

    def full(self, stored: bytes) -> str:
        path = decoded(stored)
        return os.path.normpath(os.path.join(self.folder, path)) if path.startswith(FROM_HOME) else path


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def decoded(content: bytes) -> str:
    return content.decode(errors="surrogateescape")
