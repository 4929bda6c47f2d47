"""Finding the row of column names, below any titles, comments and rows of codes."""

import re

import numpy as np

from fsclf.tables.cells.numbers import MISSING_NUMBER
from fsclf.tables.formats.rows import Rows
from fsclf.tables.roles import LABEL_NAMES

HEAD_COLUMNS = 60  # the header is judged from this many columns

_NUMBER_LIKE = re.compile(r"[-+−($€£]*[\d.,]*\d[\d.,' \u00a0]*([eE][-+]?\d+)?[%)€]?")


def first_full_row(rows: Rows) -> int:
    """The first row that is more than half as full as the table's usual row. Those above it are titles."""
    fullness = rows.filled_counts
    table_rows = fullness[fullness >= np.median(fullness) / 2]
    return int(np.argmax(fullness > np.median(table_rows) / 2))


def find_header(rows: Rows) -> int:
    """The position of the header among a table's first rows."""
    corner = [rows.row(at, HEAD_COLUMNS) for at in range(len(rows))]
    at = max(first_full_row(rows), _count_comments(corner))
    while len(corner) - at > 2 and _is_above_the_header(corner[at], corner[at + 1], corner[at + 2 :]):
        at += 1
    return at


def reads_as_data(rows: Rows, at: int) -> bool:
    """Whether a row has numbers where those below it do, and is not a run of numbered columns."""
    row, *below = (rows.row(other, HEAD_COLUMNS) for other in range(at, len(rows)))
    numeric = _numeric_columns([row, *below])
    numbers = [row[place] for place in numeric if _NUMBER_LIKE.fullmatch(row[place])]
    if not below or len(numbers) * 2 <= len(numeric):
        return False
    text_columns = [column for place, column in enumerate(zip(row, *below)) if place not in numeric and column[0]]
    if text_columns:  # a name would not come again among the values
        return any(column[0] in column[1:] for column in text_columns)
    could_number_columns = len(set(numbers)) == len(numbers) and all(map(str.isdigit, numbers))
    return not could_number_columns


def _count_comments(rows: list[list[str]]) -> int:
    """How many rows at the top start with `#`. If data comes straight after them, the last is the header itself."""
    count = next((at for at, row in enumerate(rows) if not row[0].startswith("#")), 0)
    if not count:
        return 0
    row, below = rows[count], rows[count + 1 :]
    above_numbers = [row[place] for place in _numeric_columns(below) if place < len(row)]
    names_follow = all(map(_is_word, above_numbers)) if above_numbers else count > 1
    return count if names_follow else count - 1


def _is_above_the_header(row: list[str], next_row: list[str], below: list[list[str]]) -> bool:
    """Whether the next row has a word of its own above every column of numbers, as names do."""
    if _names_a_label(row) and not _names_a_label(next_row):
        return False
    if sum(map(bool, next_row)) < sum(map(bool, row)):  # such as a row of units
        return False
    places = [place for place in _numeric_columns(below) if place < len(next_row)]
    above_numbers = [next_row[place] for place in places if place > 0 or next_row[0]]  # row numbers have no name
    words = set(filter(_is_word, above_numbers))
    return len(words) == len(above_numbers) > 1


def _numeric_columns(rows: list[list[str]]) -> list[int]:
    """The places at which the last few values are numbers."""
    columns = ([cell for cell in column if cell.casefold() not in MISSING_NUMBER] for column in zip(*rows))
    return [place for place, cells in enumerate(columns) if cells and all(map(_NUMBER_LIKE.fullmatch, cells[-4:]))]


def _is_word(cell: str) -> bool:
    return not _NUMBER_LIKE.fullmatch(cell) and cell.casefold() not in MISSING_NUMBER


def _names_a_label(row: list[str]) -> bool:
    return any(cell.casefold() in LABEL_NAMES for cell in row)
