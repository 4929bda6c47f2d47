"""How the path of a photo is spelt: one full form to compare, and short ones to show and to store."""

import os
from pathlib import Path

from fsclf.runtime.files import PathLike


def canonical(path: PathLike) -> str:
    """The one spelling of a file's path. A link to a file keeps its own name, which is the one that people know."""
    folder, name = os.path.split(path)
    return os.path.normpath(os.path.join(os.path.realpath(folder), name))


def relative(path: str, start: str) -> str:
    """The path from `start`, unless the two share nothing but the root, as a mounted drive and a home folder do."""
    return os.path.relpath(path, start) if Path(path).parts[:2] == Path(start).parts[:2] else path


def from_here(path: str) -> str:
    """The shorter way to name a file from the working folder, never such that it looks like an option or a formula."""
    short = min(relative(path, os.getcwd()), path, key=len)
    return f".{os.sep}{short}" if short.startswith(tuple("-+=@\t\r")) else short
