"""Handing a file to the reader of its format. Formats are told apart by content, so a pipe serves as well as a file."""

import io
import re
import weakref
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import IO, TextIO

from fsclf.runtime.files import PathLike, decoding
from fsclf.tables.formats import delimited, orange
from fsclf.tables.formats.signatures import OPENING_BYTES, binary_format, refuse_other_files
from fsclf.tables.formats.unpacking import seekable
from fsclf.tables.table import Block, Table

OPENING_CHARACTERS = 1 << 16


def open_table(
    source: PathLike | IO[bytes],
    name: str,
    encoding: str,
    delimiter: str | None = None,
    no_header: bool = False,
    sheet: str | None = None,
    decimal: str | None = None,
) -> Table:
    file = seekable(source, name)
    try:
        opening = file.read(OPENING_BYTES)
        file.seek(0)
        if kind := binary_format(opening):
            table = _read_binary(kind, file, name, no_header, sheet, decimal)
        else:
            refuse_other_files(opening, name, encoding)
            table = _read_text(io.TextIOWrapper(file, encoding), name, delimiter, no_header)
    except BaseException:
        file.close()
        raise
    weakref.finalize(table.parts, file.close)
    return table


def _read_binary(
    kind: str, file: IO[bytes], name: str, no_header: bool, sheet: str | None, decimal: str | None
) -> Table:
    if kind == "workbook":
        from fsclf.tables.formats import workbook

        return workbook.read(file, name, sheet, no_header, decimal)
    if kind in ("parquet", "feather"):
        from fsclf.tables.formats import arrow

        return arrow.read_parquet(file, name) if kind == "parquet" else arrow.read_feather(file, name)
    from fsclf.tables.formats import statistical

    return statistical.read(kind, file, name, sheet)


def _read_text(stream: TextIO, name: str, delimiter: str | None, no_header: bool) -> Table:
    with decoding(name, stream.encoding):
        opening = stream.read(OPENING_CHARACTERS)
        stream.seek(0)
        if reader := _special_reader(opening):
            return reader(stream, name)
        table = delimited.read(stream, name, delimiter, no_header)

    def parts() -> Iterator[Callable[[], Block]]:
        with decoding(name, stream.encoding):
            yield from table.parts()

    return replace(table, parts=parts)


def _special_reader(opening: str) -> Callable[[TextIO, str], Table] | None:
    """The reader of a text format that is more than a header and rows."""
    if re.search(r"(?im)^[ \t]*@relation\s", opening):
        from fsclf.tables.formats import arff

        return arff.read
    if re.match(r"#1\.\d\s", opening):
        from fsclf.tables.formats import gct

        return gct.read
    if found := re.match(r"\s*(!Series_|\^(DATABASE|DATASET|SERIES) =)", opening):
        from fsclf.tables.formats import geo

        return geo.read_series_matrix if found[1] == "!Series_" else geo.read_soft
    return orange.read if orange.is_orange(opening) else None
