"""Settling a text file's decimal mark from its first block, and holding the later rows to it."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from fsclf.errors import DataError
from fsclf.tables.cells.numbers import matches, without_formatting, written_with
from fsclf.tables.table import Block, Table

GLANCE = 2_000  # cells

_POINT_OF_THOUSANDS = r"^[+-]?[1-9]\d{0,2}(\.\d{3})+$"  # such as 1.234, which may as well be a decimal


def with_decimal_mark(table: Table) -> Table:
    """The table with the decimal mark that its cells show, if any number has a comma."""
    decimal = find_decimal_mark(table, commas_are_usual=table.delimiter == ";")
    table = replace(table, roles=replace(table.roles, decimal=decimal))
    return _refusing_stray_points(table) if decimal == "," else table


def find_decimal_mark(table: Table, commas_are_usual: bool) -> str | None:
    """The mark that most cells point to. Where no cell settles it and some could be read two ways, the run stops."""
    block = table.first_block()
    cells = block.cells(np.arange(len(table.header)))
    content = (cells.buffers()[2] or pa.py_buffer(b"")).to_pybytes()
    if not commas_are_usual and b"," not in content and (b"." not in content or _shows_decimal_points(cells[:GLANCE])):
        return None

    distinct = without_formatting(cells.unique())
    fits_comma, fits_point = written_with(distinct, ","), written_with(distinct, ".")
    for_comma, for_point = (fits_comma & ~fits_point).sum(), (fits_point & ~fits_comma).sum()
    if for_comma > for_point:
        return ","
    has_comma, has_point = matches(distinct, ","), matches(distinct, r"\.")
    if for_point:
        return "." if (fits_point & has_comma).any() else None

    points_are_doubtful = commas_are_usual or _has_points_among_hundreds(cells, len(table.header))
    doubtful = fits_comma & fits_point & (has_comma | (has_point & points_are_doubtful))
    if doubtful.any():
        example = distinct[int(doubtful.argmax())].as_py()
        raise DataError(
            f"{table.name}: {example!r} may hold a decimal mark or thousands; pass --decimal . or --decimal ,"
        )
    return None


def _shows_decimal_points(cells: pa.Array) -> bool:
    return bool((matches(cells, r"^-?\d*\.\d+$") & ~matches(cells, _POINT_OF_THOUSANDS)).any())


def _has_points_among_hundreds(cells: pa.Array, width: int) -> bool:
    """Whether a column has both 939 and 1.034, as amounts do whose thousands are parted by a point."""
    cells = without_formatting(cells)
    with_points = matches(cells, _POINT_OF_THOUSANDS).reshape(-1, width).any(axis=0)
    with_hundreds = matches(cells, r"^[+-]?[1-9]\d\d$").reshape(-1, width).any(axis=0)
    return bool((with_points & with_hundreds).any())


def _refusing_stray_points(table: Table) -> Table:
    """In a column that has decimal commas and has never parted its thousands, 3.254 is not taken for 3254."""
    width = len(table.header)
    cells = table.first_block().cells(np.arange(width))
    with_commas = matches(cells, r"\d,\d").reshape(-1, width).any(axis=0)
    with_thousands = matches(cells, r"\d\.\d{3}[,.]").reshape(-1, width).any(axis=0)
    columns = np.flatnonzero(with_commas & ~with_thousands)

    def checked(block: Block) -> Block:
        cells = block.cells(columns)
        stray = np.flatnonzero(matches(cells, r"^\s*[+-]?[1-9]\d{0,2}\.\d{3}\s*$"))
        if len(stray):
            row, column = divmod(stray[0], len(columns))
            raise DataError(
                f"{table.where(block.lines[row], table.header[columns[column]])}: {cells[stray[0]].as_py()!r} has a "
                "point where the column has decimal commas; mend it, or pass --decimal , if the point parts thousands"
            )
        return block

    return table.with_blocks(checked)
