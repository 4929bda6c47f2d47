"""From ragged rows to a rectangle: the columns under the header, without what spreadsheets leave around a table."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from fsclf.errors import DataError, listing
from fsclf.runtime.progress import log
from fsclf.tables import limits
from fsclf.tables.formats.header import find_header, first_full_row, reads_as_data
from fsclf.tables.formats.rows import Rows
from fsclf.tables.roles import identifiers_among
from fsclf.tables.table import RaggedRows, TextBlock

HEAD_ROWS = 50  # the layout is judged from this many rows
FEWEST_HEAD_ROWS, HEAD_CELLS = 16, 50_000  # or from fewer, of a wide table

_PROSE = re.compile(r"[^\W\d_]{2}.*\s\S|\s[^\W\d_]{2}|^#|(?i:total)")


@dataclass(frozen=True)
class Layout:
    where: str
    header: list[str]
    columns: np.ndarray  # the places in a row that `header` names
    header_line: int
    starts_with_prose: bool  # whether the first column holds text with spaces, such as people's names
    reported: set[int] = field(default_factory=set)  # the lines already warned of, as a table is read many times

    def square(self, rows: Rows) -> TextBlock:
        """The rows below the header, which must each have a cell for every column and nothing outside them."""
        rows = rows.only(rows.lines > self.header_line)
        width, needed = len(self.header), self.columns[-1] + 1
        is_rectangle = needed == width and (rows.counts == width).all()
        if not (is_rectangle and width > 1 and (rows.all_plainly_fill(1) or rows.all_plainly_fill(width - 1))):
            rows = self._without_notes(self._without_blanks(rows))
        if needed == width and (rows.counts == width).all():
            return TextBlock(rows.cells, width, rows.lines)

        is_short = rows.counts < needed
        inside = rows.starts[~is_short, None] + self.columns
        has_extra = rows.filled_counts[~is_short] > rows.filled[inside].sum(axis=1)
        block = TextBlock(rows.cells.take(inside[~has_extra].ravel()), width, rows.lines[~is_short][~has_extra])
        if len(block.lines) == len(rows):
            return block
        ragged = np.flatnonzero(~np.isin(rows.lines, block.lines))
        faults = [(int(rows.lines[at]), self._fault(rows.counts[at]), rows.row(at)) for at in ragged]
        line, reason, _ = faults[0]
        raise RaggedRows(f"{self.where}, line {line}: {reason}; mend the row, or check --delimiter", block, faults)

    def full_rows(self, rows: Rows) -> TextBlock:
        """Just the rows that reach the last column, with nothing said of the others."""
        rows = rows.only(rows.counts > self.columns[-1]).without_blanks()
        return TextBlock(rows.cells.take((rows.starts[:, None] + self.columns).ravel()), len(self.header), rows.lines)

    def _fault(self, count: int) -> str:
        first_lacking = np.searchsorted(self.columns, count)
        if first_lacking < len(self.header):
            return f"{count} cells for {len(self.header)} columns, with none for column {self.header[first_lacking]!r}"
        return f"{count} cells for {len(self.header)} columns, with a value under no column name"

    def _without_blanks(self, rows: Rows) -> Rows:
        """Where no identifier ties an output row to its input row, leaving out a row like `,,,,` shifts the rest."""
        blank = rows.are_blank()
        others = rows.only(~blank)
        emptied = rows.lines[blank & (rows.counts >= len(self.header)) & (rows.counts > 1)]
        between = emptied[emptied < others.lines.max(initial=0)]
        if len(between) and not identifiers_among(self.header):
            self._report(between, "rows of empty cells are passed over, so the output has fewer rows")
        return others

    def _without_notes(self, rows: Rows) -> Rows:
        """A note is a line of words that fills little of its row, such as a footer that names the source."""
        if len(self.header) < 2:
            return rows
        is_short = rows.counts <= self.columns[-1]
        is_sparse = ~rows.has_cell(self.columns[1]) & ~rows.has_cell(self.columns[-1])
        suspects = np.flatnonzero(is_short | is_sparse)
        if not len(suspects):
            return rows

        notes, filled_counts = np.zeros(len(rows), bool), rows.filled_counts
        most_filled = np.where(is_short[suspects], len(self.header) / 2, 1)
        for at in suspects[filled_counts[suspects] <= most_filled]:
            text = "".join(rows.row(at, self.columns[0] + 1))
            is_set_off = at > 0 and (notes[at - 1] or rows.lines[at] > rows.lines[at - 1] + 1)
            is_alone = filled_counts[at] == 1
            if is_short[at] and is_set_off:
                notes[at] = any(map(str.isalpha, text))
            elif (is_set_off or not self.starts_with_prose) and is_alone and (is_short[at] or len(self.header) > 2):
                notes[at] = _PROSE.search(text) is not None
        self._report(rows.lines[notes], "notes that are not rows of the table are passed over")
        return rows.only(~notes)

    def _report(self, lines: np.ndarray, what: str) -> None:
        if new := [line for line in lines.tolist() if line not in self.reported]:
            self.reported.update(new)
            log.warning(f"{self.where}: {what}: line {listing(new)}")


def find_layout(rows: Rows, no_header: bool, where: str, row_names: bool = False) -> Layout:
    """Judge the layout from a table's first rows. `row_names` allows a header that is one cell short, as R writes."""
    rows = rows.without_blanks()
    if not len(rows):
        raise DataError(f"{where} is empty")
    rows = rows.head(max(FEWEST_HEAD_ROWS, min(HEAD_ROWS, HEAD_CELLS // rows.counts.max())))
    limits.check(rows.counts.max(), limits.COLUMNS, "columns", where)
    if no_header:
        return _numbered_layout(rows, where)

    at = find_header(rows)
    if reads_as_data(rows, at):
        raise DataError(f"{where}: line {rows.lines[at]} looks like data, not column names; if it is, pass --no-header")
    names = rows.row(at)
    if row_names and _lacks_a_first_name(rows, at):
        names = ["", *names]
    used = _used_places(rows, at)
    columns = [place for place, name in enumerate(names) if name or (place < len(used) and used[place])]
    header = [names[place] or (f"column {place + 1}" if place > columns[0] else "") for place in columns]
    if at + 1 < len(rows) and set("".join(rows.row(at + 1))) == {"-"}:  # the header is underlined
        at += 1
    return Layout(where, header, np.array(columns), rows.lines[at], _holds_prose(rows, at + 1, columns[0]))


def _numbered_layout(rows: Rows, where: str) -> Layout:
    """Columns named V1, V2 and so on. Only a row of one cell is taken for a title."""
    first = min(first_full_row(rows), int(np.argmax(rows.filled_counts > 1)))
    usual_count = Counter(rows.counts[first:]).most_common(1)[0][0]
    width = np.flatnonzero(_used_places(rows, first)[:usual_count]).max(initial=0) + 1
    header = [f"V{number + 1}" for number in range(width)]
    return Layout(where, header, np.arange(width), rows.lines[first] - 1, _holds_prose(rows, first, 0))


def _used_places(rows: Rows, first: int) -> np.ndarray:
    """The places that any row from `first` on fills."""
    used = np.zeros(rows.counts[first:].max(), bool)
    for start, count in zip(rows.starts[first:], rows.counts[first:]):
        used[:count] |= rows.filled[start : start + count]
    return used


def _lacks_a_first_name(rows: Rows, header: int) -> bool:
    """Whether every row has one cell more than the header, and that is more than a trailing separator."""
    names, below = rows.counts[header], slice(header + 1, None)
    return bool(names > 1 and (rows.counts[below] == names + 1).all() and rows.has_cell(names)[below].any())


def _holds_prose(rows: Rows, first: int, place: int) -> bool:
    full_rows = [at for at in np.flatnonzero(rows.filled_counts > 1) if at >= first]
    return any(_PROSE.search("".join(rows.row(at, place + 1))) for at in full_rows)
