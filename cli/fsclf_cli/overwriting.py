"""The rule that no output takes the place of another output, or of any file that the command reads."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from fsclf import UsageError
from fsclf_cli import terminal

_outputs: set[str] = set()  # the real paths of the running command's outputs that already exist


@contextmanager
def refused(read: list[Path], written: list[Path]) -> Iterator[None]:
    """Refuse the clashes among the real paths that the options name, and any later reading of an output.

    A file may also be named inside a recipe, a query or another file, or lie in a folder. Python's audit events show
    every file that is opened, so none of those places needs to know of this rule.
    """
    for path in written:
        if [*written, *read].count(path) > 1 and (path.is_file() or not path.exists()):
            raise UsageError(_message(path.name))
    _outputs.update(str(path) for path in written if path.is_file())
    if _outputs:
        _watch_opened_files()
    try:
        yield
    finally:
        _outputs.clear()


@cache
def _watch_opened_files() -> None:
    sys.addaudithook(_refuse_reading_an_output)


def _refuse_reading_an_output(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or not _outputs:
        return
    path, _, flags = arguments
    if isinstance(path, int) or flags & (os.O_WRONLY | os.O_RDWR):
        return
    if (real_path := os.path.realpath(os.fsdecode(path))) in _outputs:
        # This exits, since a reader might take an exception for a sign of a damaged file and pass over it.
        terminal.fail(_message(os.path.basename(real_path)), UsageError.status)


def _message(name: str) -> str:
    return f"{name} would be overwritten, though this command also uses it; choose another name"
