"""The one reader. It tells formats apart by content, so a pipe serves as well as a file."""

import io
import os
import re
import shutil
import weakref
from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from fsclf.errors import DataError, UsageError, nearest
from fsclf.runtime.files import PathLike, codec, decoding
from fsclf.tables import limits
from fsclf.tables.formats import delimited
from fsclf.tables.roles import Roles
from fsclf.tables.table import Block, Table

if TYPE_CHECKING:
    import pandas as pd

    from fsclf.tables.writing import Writable

Source: TypeAlias = "PathLike | IO[bytes] | pd.DataFrame | Table | Writable"

SPOOLED_IN_MEMORY = 32 << 20


def read(
    source: Source,
    *,
    encoding: str = "utf-8-sig",
    delimiter: str | None = None,
    no_header: bool = False,
    sheet: str | None = None,
    transpose: bool = False,
    labels: PathLike | None = None,
    **roles: Any,
) -> Table:
    """Open a path, a binary stream or a DataFrame. `roles` are fields of `Roles`, and override the file's own."""
    for option in roles.keys() - (known := {field.name for field in fields(Roles)}):
        raise UsageError(f"unknown option {option!r}; {nearest(option, known)}")
    if roles.get("decimal") not in (None, ".", ","):
        raise UsageError(f"--decimal takes . or , not {roles['decimal']!r}")
    encoding = codec(encoding)

    if hasattr(source, "to_frame"):  # the result of another command
        source = source.to_frame()
    if isinstance(source, Table):
        table = source
    elif hasattr(source, "iloc"):
        from fsclf.tables.formats.frames import from_frame

        table = from_frame(source)
    elif isinstance(source, str | os.PathLike) or (hasattr(source, "read") and not isinstance(source, io.TextIOBase)):
        table = _read_file(source, encoding, delimiter, no_header, sheet)
    else:
        raise UsageError(f"a table is a path, a binary stream or a DataFrame, not {type(source).__name__}")

    if table is not source:
        for name in sorted(set(table.header) - set(table.names)):
            table = table.with_roles(**vars(Roles.from_header(name).among(table.names)))
    if table is not source and table.delimiter and not roles.get("decimal") and table.roles.decimal not in (".", ","):
        table = replace(table, roles=replace(table.roles, decimal=table.settle_decimal(table.delimiter == ";")))
    if transpose:
        from fsclf.tables.reshaping import transposed

        table = transposed(table)
    if labels:
        table = _with_labels(table, Path(labels), encoding)
    return table.with_roles(**roles)


def _read_file(source: Any, encoding: str, delimiter: str | None, no_header: bool, sheet: str | None) -> Table:
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "standard input"
    file = _seekable(source, name)
    magic = file.read(4)
    file.seek(0)
    if magic == b"PAR1":
        from fsclf.tables.formats.frames import read_parquet

        return _closing(read_parquet(file, name), file)
    if magic == b"PK\x03\x04":
        from fsclf.tables.formats import workbook

        with file:
            return workbook.read(file, name, sheet, no_header)
    if magic == b"\xd0\xcf\x11\xe0":
        file.close()
        raise DataError(f"{name} is an old or encrypted Excel workbook; save it as xlsx or CSV")

    stream = io.TextIOWrapper(file, encoding)
    with decoding(name, encoding):
        opening = stream.read(1 << 16)
        stream.seek(0)
        if special := _special_reader(opening):
            with stream:
                return special(stream, name)
        table = delimited.read(stream, name, delimiter, no_header)

    def parts() -> Iterator[Callable[[], Block]]:
        with decoding(name, encoding):
            yield from table.parts()

    return _closing(replace(table, parts=parts), stream)


def _special_reader(opening: str) -> Callable[[Any, str], Table] | None:
    if re.search(r"(?im)^[ \t]*@relation\s", opening):
        from fsclf.tables.formats import arff

        return arff.read
    if kind := re.match(r"(#1\.\d\s)|\s*!Series_", opening):
        from fsclf.tables.formats import expression

        return expression.read_gct if kind[1] else expression.read_series_matrix
    return None


def _seekable(source: Any, name: str) -> IO[bytes]:
    """The unpacked bytes of a file or stream, in a file of our own that can be read more than once."""
    file: IO[bytes]
    if isinstance(source, str | os.PathLike) and os.path.isfile(source):
        file = open(source, "rb")  # noqa: SIM115
    else:
        file = SpooledTemporaryFile(SPOOLED_IN_MEMORY)  # noqa: SIM115
        if isinstance(source, str | os.PathLike):
            with open(source, "rb") as pipe:
                shutil.copyfileobj(pipe, file, 1 << 20)
        else:
            shutil.copyfileobj(source, file, 1 << 20)
        file.seek(0)
    packed = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    return _unpacked(file, name) if packed else file


def _unpacked(file: IO[bytes], name: str) -> IO[bytes]:
    import gzip
    import zlib

    plain = SpooledTemporaryFile(SPOOLED_IN_MEMORY)  # noqa: SIM115
    try:
        with file, gzip.open(file) as packed:
            while chunk := packed.read(1 << 20):
                plain.write(chunk)
                limits.check_unpacked(plain.tell(), file.tell(), name)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise DataError(f"{name} is a damaged or unfinished gzip file; copy it again") from None
    plain.seek(0)
    return plain


def _closing(table: Table, file: IO[Any]) -> Table:
    weakref.finalize(table.parts, file.close)
    return table


def _with_labels(table: Table, path: Path, encoding: str) -> Table:
    from fsclf.tables import joining

    with _seekable(path, str(path)) as file:
        text = file.read().decode(encoding, errors="replace")
    if joining.is_cls(text):
        return joining.join_cls(table, text, str(path))
    labels = read(path, encoding=encoding, decimal=".", no_header=True)
    first_row = [cell.strip() for cell in labels.whole().text[: len(labels.header)].to_pylist()]
    if set(first_row).isdisjoint(joining.ids_of(table)):  # so it is a header
        labels = read(path, encoding=encoding, decimal=".")
    return joining.join_by_id(table, labels)
