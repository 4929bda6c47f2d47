"""CSV, TSV and their kin.

A part of the file is cut into one flat array of cells, so the cost follows the number of cells whether the table
is wide or long.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fsclf.errors import DataError, UsageError
from fsclf.tables import limits
from fsclf.tables.formats.layout import HEAD_ROWS, Rows, find_layout
from fsclf.tables.table import Block, Table

PART_CHARACTERS = 1 << 20
PART_LINES = 8  # at least, so that the first part of a very wide table shows its layout
PARTS_HELD = 24  # a table of no more parts is parsed once and kept; a longer one is read again for each pass
DELIMITERS = "\t;,|"
NAMED_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " "}


def read(stream: TextIO, name: str, delimiter: str | None, no_header: bool, first_line: int = 1) -> Table:
    """The table in a seekable stream."""
    head = list(islice(_parts(stream, name, first_line), PARTS_HELD + 1)) or [("", first_line)]
    mark = NAMED_DELIMITERS.get(delimiter, delimiter) if delimiter else _guess_delimiter(head[0][0])
    if len(mark) != 1 or not mark.isascii() or mark in '"\r\n':
        raise UsageError(f"--delimiter takes one ASCII character, tab or space, not {mark!r}")
    first = _split(*head[0], mark, name)
    layout = find_layout(first, no_header, name, row_names=mark != ",")

    def parse(text: str, line: int) -> Block:
        return layout.square(first if line == first_line else _split(text, line, mark, name), name)

    def again() -> Iterator[Callable[[], Block]]:
        return (partial(parse, *part) for part in _parts(stream, name, first_line))

    if len(head) > PARTS_HELD:
        return Table(name, layout.header, again, delimiter=mark)
    held = [cache(partial(parse, *part)) for part in head]
    return Table(name, layout.header, lambda: held, delimiter=mark)


def _parts(stream: TextIO, name: str, line: int) -> Iterator[tuple[str, int]]:
    """Runs of whole records, each with the number of its first line."""

    def next_line() -> str:
        text = stream.readline(limits.LINE_CHARACTERS + 1)
        limits.check(len(text), limits.LINE_CHARACTERS, "characters in a line", name)
        return text

    stream.seek(0)
    while start := stream.read(PART_CHARACTERS):
        pieces = [start, *(next_line() for _ in range(PART_LINES))]
        open_quote = sum(piece.count('"') for piece in pieces if '"' in piece) % 2
        room = limits.CELL_CHARACTERS
        while open_quote and room > 0 and pieces[-1]:
            pieces.append(next_line())
            open_quote ^= pieces[-1].count('"') % 2
            room -= len(pieces[-1])
        text = "".join(pieces)
        yield text, line
        line += text.count("\n")


def _guess_delimiter(text: str) -> str:
    """The delimiter on whose count the most lines agree."""
    unquoted = re.sub(r'"[^"]*"', "q", text) if '"' in text else text
    lines = [line for line in unquoted.split("\n", HEAD_ROWS)[:HEAD_ROWS] if line.strip()]
    counts = {mark: Counter(line.count(mark) for line in lines if mark in line) for mark in DELIMITERS}
    best = max(DELIMITERS, key=lambda mark: counts[mark].total() + max(counts[mark].values(), default=0))
    if counts[best].total() < len(lines) and all(len(line.split()) == len(lines[0].split()) > 2 for line in lines):
        return " "
    return best if counts[best] else ","


def _split(text: str, line: int, delimiter: str, name: str) -> Rows:
    if "\0" in text:
        raise DataError(f"{name} is not a text table; if it is UTF-16, pass --encoding utf-16")
    rows = _split_simply(text, line, delimiter) or _split_with_quoting(text, line, delimiter, name)
    longest = pc.max(pc.binary_length(rows.cells)).as_py() or 0
    if longest > limits.CELL_CHARACTERS:
        limits.check(pc.max(pc.utf8_length(rows.cells)).as_py(), limits.CELL_CHARACTERS, "characters in a cell", name)
    return rows.without_blanks()


def _split_simply(text: str, line: int, delimiter: str) -> Rows | None:
    """Cut at every delimiter. None if quotes do more than wrap whole cells."""
    if delimiter == " ":
        text = re.sub(r"(?m)^[ \t]+|[ \t]+$", "", re.sub(r"[ \t]+", " ", text))
    content, ends = (text if text.endswith("\n") else text + "\n").encode(), f"{delimiter}\n".encode()
    characters = np.frombuffer(content, np.uint8)
    cuts = np.flatnonzero((characters == ends[0]) | (characters == ends[1]))
    counts = np.diff(np.flatnonzero(characters[cuts] == ends[1]), prepend=-1)
    offsets = np.zeros(len(cuts) + 1, np.int32)
    np.subtract(cuts, np.arange(len(cuts), dtype=np.int32), out=offsets[1:], casting="unsafe")
    cells = pa.StringArray.from_buffers(len(cuts), pa.py_buffer(offsets), pa.py_buffer(content.translate(None, ends)))
    if '"' in text:
        wrapped = pc.and_(pc.starts_with(cells, '"'), pc.ends_with(cells, '"'))
        if 2 * pc.sum(pc.and_(wrapped, pc.not_equal(cells, '"'))).as_py() != text.count('"'):
            return None
        cells = pc.ascii_trim(cells, '"')
    return Rows(cells, counts, np.arange(line, line + len(counts)))


def _split_with_quoting(text: str, line: int, delimiter: str, name: str) -> Rows:
    spaced = delimiter == " " or f'{delimiter} "' in text
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=spaced, strict=True)
    rows, lines = [], [line]
    try:
        for row in reader:
            rows.append(row)
            lines.append(line + reader.line_num)
    except csv.Error as error:
        raise DataError(f"{name}, line {lines[-1]}: {error}; check the quotes in this row") from None
    return Rows.of_lists(rows, lines[:-1])
