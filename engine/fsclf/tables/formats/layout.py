"""From ragged rows to a rectangle: finding the header, and dropping what spreadsheets leave around a table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fsclf.errors import DataError
from fsclf.tables import limits
from fsclf.tables.cells.numbers import MISSING_NUMBER
from fsclf.tables.roles import LABEL_NAMES
from fsclf.tables.table import TextBlock

HEAD_ROWS, HEAD_COLUMNS = 50, 60  # the corner of a table from which its layout is judged
FEWEST_HEAD_ROWS, HEAD_CELLS = 16, 50_000  # of a wide one

_NUMBER_LIKE = re.compile(r"[-+−($€£]*[\d.,]*\d[\d.,' \u00a0]*([eE][-+]?\d+)?[%)€]?")


@dataclass(frozen=True)
class Rows:
    """Rows of text cells, of any lengths."""

    cells: pa.Array
    counts: np.ndarray
    lines: np.ndarray

    @classmethod
    def of_lists(cls, rows: Sequence[Sequence[str]], lines: Sequence[int]) -> "Rows":
        nested = pa.array(rows, pa.list_(pa.string()))
        return cls(nested.flatten(), nested.value_lengths().to_numpy(), np.array(lines, dtype=np.intp))

    def only(self, wanted: np.ndarray) -> "Rows":
        if wanted.all():
            return self
        return Rows(self.cells.filter(np.repeat(wanted, self.counts)), self.counts[wanted], self.lines[wanted])

    def head(self, count: int) -> "Rows":
        return Rows(self.cells[: self.counts[:count].sum()], self.counts[:count], self.lines[:count])

    def starts(self) -> np.ndarray:
        return np.cumsum(self.counts) - self.counts

    def filled(self) -> np.ndarray:
        """Which cells hold more than white space."""
        sizes = pc.binary_length(self.cells).to_numpy()
        return (sizes > 0) & ~pc.utf8_is_space(self.cells).to_numpy(zero_copy_only=False)

    def without_blanks(self) -> "Rows":
        rows = self.only(self.counts > 0)
        if Rows(rows.cells.take(rows.starts()), rows.counts, rows.lines).filled().all():
            return rows  # no row even starts with a blank
        return rows.only(np.logical_or.reduceat(rows.filled(), rows.starts()))

    def row(self, at: int, most: int | None = None) -> list[str]:
        return [cell.strip() for cell in self.cells.slice(self.starts()[at], self.counts[at])[:most].to_pylist()]


@dataclass(frozen=True)
class Layout:
    header: list[str]
    columns: np.ndarray  # the positions in a row that `header` names
    header_line: int

    def square(self, rows: Rows, where: str) -> TextBlock:
        """The rows below the header, which must each have a cell for every column and nothing outside them."""
        rows = rows.only(rows.lines > self.header_line)
        width, needed = len(self.header), self.columns[-1] + 1
        if needed == width and (rows.counts == width).all():
            return TextBlock(rows.cells, width, rows.lines)
        ragged = rows.counts < needed
        inside = (rows.starts()[:, None] + self.columns).ravel() if not ragged.any() else None
        if inside is not None:
            outside = rows.filled()
            outside[inside] = False
            if not outside.any():
                return TextBlock(rows.cells.take(inside), width, rows.lines)
            ragged = np.logical_or.reduceat(outside, rows.starts())
        at = ragged.argmax()
        short = [name for name, place in zip(self.header, self.columns) if place >= rows.counts[at]]
        fault = f"none for column {short[0]!r}" if short else "a value under no column name"
        raise DataError(
            f"{where}, line {rows.lines[at]}: {rows.counts[at]} cells for {width} columns, with {fault}; "
            "mend the row, or check --delimiter"
        )


def find_layout(rows: Rows, no_header: bool, where: str, row_names: bool = False) -> Layout:
    """Judge the layout from a table's first rows, blank ones left out. `row_names` allows a header one cell short."""
    if not len(rows.lines):
        raise DataError(f"{where} is empty")
    rows = rows.head(max(FEWEST_HEAD_ROWS, min(HEAD_ROWS, HEAD_CELLS // rows.counts.max())))
    limits.check(rows.counts.max(), limits.COLUMNS, "columns", where)
    starts, filled = rows.starts(), rows.filled()
    fullness = np.add.reduceat(filled, starts, dtype=int)
    at = int(np.argmax(fullness > np.median(fullness[fullness * 2 >= np.median(fullness)]) / 2))  # past any titles
    corner = [rows.row(row, HEAD_COLUMNS) for row in range(at, len(starts))]
    used = np.zeros(rows.counts[at:].max(), bool)
    for start, count in zip(starts[at:], rows.counts[at:]):
        used[:count] |= filled[start : start + count]
    if no_header:
        at = min(at, int(np.argmax(fullness > 1)))
        width = np.flatnonzero(used[: Counter(rows.counts[at:]).most_common(1)[0][0]]).max(initial=0) + 1
        return Layout([f"V{number + 1}" for number in range(width)], np.arange(width), rows.lines[at] - 1)

    while len(corner) > 2 and _is_above_the_header(corner[0], corner[1], corner[2:]):
        at, corner = at + 1, corner[1:]
    if _reads_as_data(corner[0], corner[1:]):
        raise DataError(f"{where}: line {rows.lines[at]} looks like data, not column names; if it is, pass --no-header")
    names = rows.row(at)
    below = rows.counts[at + 1 :]
    if (
        row_names
        and len(names) > 1
        and len(below)
        and (below == len(names) + 1).all()
        and filled[starts[at + 1 :] + below - 1].any()
    ):
        names = ["", *names]  # R writes no name above its row names
    columns = [place for place, name in enumerate(names) if name or (place < len(used) and used[place])]
    header = [names[place] or (f"column {place + 1}" if place > columns[0] else "") for place in columns]
    underlined = len(corner) > 1 and set("".join(corner[1])) == {"-"}
    return Layout(header, np.array(columns), rows.lines[at + underlined])


def _numeric_columns(rows: list[list[str]]) -> list[int]:
    filled = ([cell for cell in column if cell.casefold() not in MISSING_NUMBER] for column in zip(*rows))
    return [at for at, cells in enumerate(filled) if cells and all(map(_NUMBER_LIKE.fullmatch, cells[-4:]))]


def _is_above_the_header(first: list[str], row: list[str], below: list[list[str]]) -> bool:
    """Whether the row after the first has a word of its own above every column of numbers, as names do."""
    if any(cell.casefold() in LABEL_NAMES for cell in first) and not any(c.casefold() in LABEL_NAMES for c in row):
        return False
    if sum(map(bool, row)) < sum(map(bool, first)):  # such as units
        return False
    above = [row[at] for at in _numeric_columns(below) if 0 < at < len(row) or (at == 0 and row[0])]
    words = {cell for cell in above if not _NUMBER_LIKE.fullmatch(cell) and cell.casefold() not in MISSING_NUMBER}
    return len(words) == len(above) > 1


def _reads_as_data(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row has numbers where the others do, and is not a run of numbered columns."""
    numeric = _numeric_columns([row, *below])
    numbers = [row[at] for at in numeric if _NUMBER_LIKE.fullmatch(row[at])]
    if not below or len(numbers) * 2 <= len(numeric):
        return False
    if words := [at for at, column in enumerate(zip(row, *below)) if at not in numeric and column[0]]:
        return any(row[at] == other[at] for at in words for other in below)
    return len(set(numbers)) < len(numbers) or not all(map(str.isdigit, numbers))
