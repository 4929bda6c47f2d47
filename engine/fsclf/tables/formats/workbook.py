"""Excel workbooks."""

import re
import zipfile
import zlib
from typing import IO

from python_calamine import CalamineError, CalamineWorkbook

from fsclf.errors import DataError, listing, nearest
from fsclf.tables import limits
from fsclf.tables.layout import Rows, find_layout
from fsclf.tables.table import Table


def read(file: IO[bytes], name: str, sheet: str | None, no_header: bool) -> Table:
    try:
        _check_size(file, name)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        values = book.get_sheet_by_name(_choose_sheet(book, sheet, name)).to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise DataError(f"{name} is not a readable xlsx workbook ({error}); unzip it or save it again") from None
    text = [[cell_text(value) for value in row] for row in values]
    rows = Rows.of_lists(text, range(1, len(text) + 1)).without_blanks()
    layout = find_layout(rows, no_header, name)
    return Table.of_block(name, layout.header, layout.square(rows, name), row_word="row")


def cell_text(value: object) -> str:
    """A typed value as a person would have written it."""
    return repr(value).removesuffix(".0") if isinstance(value, float) else "" if value is None else str(value)


def _choose_sheet(book: CalamineWorkbook, sheet: str | None, name: str) -> str:
    if sheet is not None:
        if named := [title for title in book.sheet_names if title.casefold() == sheet.casefold()]:
            return named[0]
        raise DataError(f"{name} has no sheet {sheet!r}; {nearest(sheet, book.sheet_names)}")
    used = book.sheet_names
    if len(used) > 1:
        used = [title for title in used if book.get_sheet_by_name(title).end]
    if len(used) != 1:
        raise DataError(f"{name} has {len(used)} sheets with data ({listing(used)}); name one with --sheet")
    return used[0]


def _check_size(file: IO[bytes], name: str) -> None:
    """A sheet is laid out in memory as a full rectangle, however few of its cells are filled."""
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        limits.check_unpacked(sum(m.file_size for m in members), sum(m.compress_size for m in members), name)
        for member in members:
            with archive.open(member) as part:
                if corner := re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', part.read(4096)):
                    columns = sum((letter - 64) * 26**at for at, letter in enumerate(reversed(corner[1])))
                    limits.check(columns * int(corner[2]), limits.WHOLE_CELLS, "cells in a sheet", name)
