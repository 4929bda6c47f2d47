"""Excel workbooks."""

import re
import zipfile
import zlib
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from fsclf.errors import DataError, listing, nearest
from fsclf.tables import limits
from fsclf.tables.formats.layout import Rows, find_layout
from fsclf.tables.table import Table


def read(file: IO[bytes], name: str, sheet: str | None, no_header: bool) -> Table:
    try:
        _check_size(file, name)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        values = _choose_sheet(book, sheet, name).to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise DataError(f"{name} is not a readable xlsx workbook ({error}); unzip it or save it again") from None
    text = [[cell_text(value) for value in row] for row in values]
    rows = Rows.of_lists(text, range(1, len(text) + 1)).without_blanks()
    layout = find_layout(rows, no_header, name)
    return Table.of_block(name, layout.header, layout.square(rows, name), row_word="row")


def cell_text(value: object) -> str:
    """A typed value as a person would have written it."""
    return repr(value).removesuffix(".0") if isinstance(value, float) else "" if value is None else str(value)


def _choose_sheet(book: CalamineWorkbook, wanted: str | None, name: str) -> CalamineSheet:
    titles = [title for title in book.sheet_names if wanted is None or title.casefold() == wanted.casefold()]
    if wanted is not None and not titles:
        raise DataError(f"{name} has no sheet {wanted!r}; {nearest(wanted, book.sheet_names)}")
    sheets = [sheet for title in titles if (sheet := book.get_sheet_by_name(title, load_merged_cells=False)).end]
    if not sheets:
        raise DataError(f"{name} is empty")
    if len(sheets) > 1:
        raise DataError(f"{name} has several sheets ({listing([s.name for s in sheets])}); name one with --sheet")
    return sheets[0]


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
