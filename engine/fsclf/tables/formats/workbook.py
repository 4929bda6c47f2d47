"""Spreadsheets: xlsx, xlsb, xls and ods."""

import re
import zipfile
import zlib
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError

from fsclf.errors import DataError, listing, nearest
from fsclf.tables import limits
from fsclf.tables.formats.decimals import find_decimal_mark
from fsclf.tables.formats.layout import find_layout
from fsclf.tables.formats.rows import Rows
from fsclf.tables.table import Table, TextBlock

STYLE_ROWS = 10_000

_OPEN_DOCUMENT = "content.xml"


def read(file: IO[bytes], name: str, sheet: str | None, no_header: bool, decimal: str | None) -> Table:
    try:
        members = _check_archive(file, name) if file.read(2) == b"PK" else []
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        knows_merges = _OPEN_DOCUMENT not in members  # calamine does not read those of ods files
        chosen = _choose_sheet(book, sheet, name, knows_merges)
        values = chosen.to_python(skip_empty_area=False)
        decimal = decimal or _decimal_mark_of_texts(values, name)
        text = [[cell_text(value, decimal) for value in row] for row in values]
        if knows_merges:
            _fill_merged_cells(text, chosen)
    except DataError:
        raise
    except PasswordError:
        raise DataError(f"{name} is protected by a password; save a copy without it") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError) as error:
        raise DataError(f"{name} is not a readable workbook ({error}); save the table again as xlsx or CSV") from None

    rows = Rows.of_lists(text, range(1, len(text) + 1))
    layout = find_layout(rows, no_header, name)
    block = layout.square(rows)
    table = Table.of_block(name, layout.header, block, row_word="row")
    return replace(table, last_rows=lambda: block).with_roles(decimal=decimal)


def cell_text(value: object, decimal: str | None = None) -> str:
    """A typed value as a person would have written it."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", decimal or ".")
    return "" if value is None else str(value)


def _decimal_mark_of_texts(values: list[list[Any]], name: str) -> str | None:
    """Numbers that a sheet stores as text are written in some local style, like those of a text file."""
    texts = sorted({value for row in values[:STYLE_ROWS] for value in row if isinstance(value, str)})
    column = TextBlock(pa.array(texts, pa.string()), 1, np.arange(len(texts)))
    return find_decimal_mark(Table.of_block(name, ["texts"], column), commas_are_usual=True)


def _choose_sheet(book: CalamineWorkbook, wanted: str | None, name: str, with_merges: bool) -> CalamineSheet:
    titles = [title for title in book.sheet_names if wanted is None or title.casefold() == wanted.casefold()]
    if wanted is not None and not titles:
        raise DataError(f"{name} has no sheet {wanted!r}; {nearest(wanted, book.sheet_names)}")
    sheets = [book.get_sheet_by_name(title, load_merged_cells=with_merges) for title in titles]
    filled = [sheet for sheet in sheets if sheet.end]
    if not filled:
        raise DataError(f"{name} is empty")
    if len(filled) > 1:
        titles = [sheet.name for sheet in filled]
        raise DataError(f"{name} has several sheets ({listing(titles)}); name one with --sheet")
    return filled[0]


def _fill_merged_cells(text: list[list[str]], sheet: CalamineSheet) -> None:
    """A merged cell holds its value once, but shows it beside every row. Merges across a row are titles and notes."""
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        if top < len(text) and left < len(text[top]):
            for row in text[top + 1 : bottom + 1]:
                row[left] = text[top][left]


def _check_archive(file: IO[bytes], name: str) -> list[str]:
    """The names in a zip file, if it is a workbook that fits in memory."""
    with zipfile.ZipFile(file) as archive:
        members, names = archive.infolist(), archive.namelist()
        _refuse_other_archives(names, name)
        unpacked = sum(member.file_size for member in members)
        limits.check_unpacked(unpacked, sum(member.compress_size for member in members), name)
        for member in members:
            with archive.open(member) as part:
                limits.check(_declared_cells(part.read(4096)), limits.WHOLE_CELLS, "cells in a sheet", name)
    return names


def _refuse_other_archives(members: list[str], name: str) -> None:
    if _OPEN_DOCUMENT in members or any(member.startswith("xl/") for member in members):
        return
    if all(member.endswith(".npy") for member in members):
        raise DataError(f"{name} holds NumPy arrays, not a table; load it in Python, and save it with names as CSV")
    if "[Content_Types].xml" in members:
        raise DataError(f"{name} is a Word or PowerPoint document, not a table; save the table as CSV")
    raise DataError(f"{name} is a zip archive of {listing(members, 3)}; unzip it, and give the table that it holds")


def _declared_cells(opening: bytes) -> int:
    """A sheet is laid out in memory as a full rectangle, however few of its cells are filled."""
    corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', opening)
    if not corner:
        return 0
    columns = 0
    for letter in corner[1]:
        columns = 26 * columns + letter - ord("A") + 1
    return columns * int(corner[2])
