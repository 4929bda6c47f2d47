"""Standard input and output in a pipeline."""

import io
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

from fsclf import UsageError
from fsclf.runtime.files import Spool, naming, replacing
from fsclf_cli import process, terminal

if TYPE_CHECKING:
    from fsclf.model.model import Model
    from fsclf.runtime.storage import Storable
    from fsclf.tables.results import Writable

HELD_IN_MEMORY = 16 << 20


def source(path: str) -> str | IO[bytes]:
    """What the library should read for this argument."""
    if path != "-":
        return path
    if sys.stdin.isatty():
        raise UsageError("no input: name a file, or pipe one in (--help has an example)")
    return sys.stdin.buffer


def table(path: str) -> str | IO[bytes]:
    """The same for a table, with the process made ready to read one."""
    process.start_arrow()
    return source(path)


def model_and_table(model_path: str, table_path: str) -> tuple["Model", str | IO[bytes]]:
    if model_path == table_path == "-":
        raise UsageError("the model and the table cannot both come from standard input; name one as a file")
    origin = table(table_path)
    from fsclf.model.model import require_model

    return require_model(model(model_path)), origin


def model(path: str) -> "Storable":
    """The model of tables or the matcher in this file, or on standard input."""
    from fsclf.runtime import storage

    origin = source(path)
    return storage.load(origin) if isinstance(origin, str) else storage.from_bytes(origin.read(), "standard input")


def is_terminal(path: Path | None) -> bool:
    """Whether output to this place is shown to a person."""
    return _is_standard(path) and sys.stdout.isatty()


def _is_standard(path: Path | None) -> bool:
    return path is None or str(path) == "-"


@contextmanager
def destination(path: Path | None) -> Iterator[IO[bytes]]:
    """A file or standard output, which gets nothing until the block has succeeded."""
    if path is not None and not _is_standard(path):
        with replacing(path) as file:
            yield file
        return
    with Spool(HELD_IN_MEMORY) as held:
        yield held
        held.seek(0)
        with naming("standard output"):
            shutil.copyfileobj(held, sys.stdout.buffer, 1 << 20)
            sys.stdout.buffer.flush()


def write_tables(*tables: tuple["Writable", Path | None]) -> None:
    """Write each table to its place. None of them appears unless all were written."""
    with ExitStack() as stack:
        for table, path in tables:
            file = stack.enter_context(destination(path))
            if is_terminal(path):
                file.write(_inert_csv(table))
            else:
                table.write(file, path)


def _inert_csv(table: "Writable") -> bytes:
    """A table as CSV whose cells cannot steer a terminal."""
    table.write(content := io.BytesIO())
    lines = content.getvalue().decode(errors="surrogateescape").split("\n")
    return "\n".join(map(terminal.inert, lines)).encode()


def write_text(text: str, path: Path | None = None) -> None:
    with destination(path) as file:
        file.write(f"{text}\n".encode(errors="surrogateescape"))


def write_json(value: object, path: Path | None = None) -> None:
    import json

    write_text(json.dumps(value, indent=2), path)
