"""CSV, TSV and their kin.

A part of the file is cut into one flat array of cells, so the cost follows the number of cells whether the table
is wide or long.
"""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import islice
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fsclf.errors import DataError, UsageError
from fsclf.tables import limits
from fsclf.tables.formats.layout import HEAD_ROWS, find_layout
from fsclf.tables.formats.own_streams import is_own_stream, refuse_cut_stream
from fsclf.tables.formats.rows import Rows
from fsclf.tables.table import Block, Table, sound_rows

PART_CHARACTERS = 1 << 20
PART_LINES = 8  # at least, so that the first part of a very wide table shows its layout
PARTS_HELD = 24  # a table of no more parts is parsed once and kept; a longer one is read again for each pass
ENDING_CHARACTERS = 1 << 18  # in which the last rows are sought
DELIMITERS = "\t;,|"
NAMED_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " "}


def read(stream: TextIO, name: str, delimiter: str | None, no_header: bool, first_line: int = 1) -> Table:
    """The table in a seekable stream."""
    head = list(islice(_parts(stream, name, first_line), PARTS_HELD + 1)) or [("", first_line)]
    separator = NAMED_DELIMITERS.get(delimiter, delimiter) if delimiter else _guess_delimiter(head[0][0])
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise UsageError(f"--delimiter takes one ASCII character, tab or space, not {separator!r}")
    first_rows = _split(*head[0], separator, name)
    layout = find_layout(first_rows, no_header, name, row_names=separator != ",")

    def parse(text: str, line: int) -> Block:
        return layout.square(first_rows if line == first_line else _split(text, line, separator, name))

    is_held = len(head) <= PARTS_HELD
    ending = "".join(text for text, _ in head[-2:])[-ENDING_CHARACTERS:] if is_held else _ending(stream)
    held: list[Callable[[], Block]] = [cache(partial(parse, *part)) for part in head] if is_held else []

    def parts() -> Iterable[Callable[[], Block]]:
        return held or (partial(parse, *part) for part in _parts(stream, name, first_line))

    def last_rows() -> Block:
        if len(held) == 1:
            return sound_rows(held[0])
        try:
            return layout.full_rows(_split(ending.partition("\n")[2], 1, separator, name))
        except DataError:  # the ending starts inside quotes, so the rows have to be found from the top
            return sound_rows(deque(parts(), maxlen=1)[0])

    if is_own_stream(layout.header):
        refuse_cut_stream(layout.header, ending, separator, name)
        return Table(name, layout.header, parts, delimiter=separator)
    return Table(name, layout.header, parts, delimiter=separator, last_rows=last_rows)


def split_line(line: str, name: str) -> list[str]:
    """The cells of one line with tabs."""
    try:
        return next(csv.reader([line], delimiter="\t"), [])
    except csv.Error as error:
        raise DataError(f"{name}: a line about the samples cannot be read: {error}") from None


def _ending(stream: TextIO) -> str:
    """The last text of a file that is too long to be held."""
    if isinstance(stream, io.StringIO):
        return stream.getvalue()[-ENDING_CHARACTERS:]
    stream.buffer.seek(max(0, stream.buffer.seek(0, io.SEEK_END) - ENDING_CHARACTERS))
    encoding = re.sub(r"(?i)^(utf.?(16|32))$", r"\1-le", stream.encoding)  # the byte-order mark is far behind
    return io.TextIOWrapper(io.BytesIO(stream.buffer.read()), encoding, errors="ignore").read()


def _parts(stream: TextIO, name: str, line: int) -> Iterator[tuple[str, int]]:
    """Runs of whole records, each with the number of its first line."""

    def next_line() -> str:
        text = stream.readline(limits.LINE_CHARACTERS + 1)
        limits.check(len(text), limits.LINE_CHARACTERS, "characters in a line", name)
        return text

    stream.seek(0)
    start = stream.read(PART_CHARACTERS)
    while start:
        pieces = [start, *(next_line() for _ in range(PART_LINES))]
        open_quote = sum(piece.count('"') for piece in pieces if '"' in piece) % 2
        room = limits.CELL_CHARACTERS
        while open_quote and room > 0 and pieces[-1]:
            pieces.append(next_line())
            open_quote ^= pieces[-1].count('"') % 2
            room -= len(pieces[-1])
        start = stream.read(PART_CHARACTERS)
        if len(start) < PART_CHARACTERS // 10:  # the file's last lines stay with the rows above them
            pieces.append(start)
            start = ""
        text = "".join(pieces)
        yield text, line
        line += text.count("\n")


def _guess_delimiter(text: str) -> str:
    """The delimiter on whose count the most lines agree."""
    unquoted = re.sub(r'"[^"]*"', "q", text) if '"' in text else text
    lines = [line for line in unquoted.split("\n", HEAD_ROWS)[:HEAD_ROWS] if line.strip()]
    counts = {mark: Counter(line.count(mark) for line in lines if mark in line) for mark in DELIMITERS}
    best = max(DELIMITERS, key=lambda mark: counts[mark].total() + max(counts[mark].values(), default=0))
    is_on_every_line = counts[best].total() == len(lines)
    if not is_on_every_line and all(len(line.split()) == len(lines[0].split()) > 2 for line in lines):
        return " "
    return best if counts[best] else ","


def _split(text: str, line: int, delimiter: str, name: str) -> Rows:
    if "\0" in text:
        raise DataError(f"{name} is not a text table; if it is UTF-16, pass --encoding utf-16")
    rows = _split_simply(text, line, delimiter) or _split_with_quoting(text, line, delimiter, name)
    longest = pc.max(pc.binary_length(rows.cells)).as_py() or 0
    if longest > limits.CELL_CHARACTERS:
        limits.check(pc.max(pc.utf8_length(rows.cells)).as_py(), limits.CELL_CHARACTERS, "characters in a cell", name)
    return rows


def _split_simply(text: str, line: int, delimiter: str) -> Rows | None:
    """Cut at every delimiter. None if quotes do more than wrap whole cells."""
    if delimiter == " ":
        text = re.sub(r"(?m)^[ \t]+|[ \t]+$", "", re.sub(r"[ \t]+", " ", text))
    content = (text if text.endswith("\n") else text + "\n").encode()
    characters = np.frombuffer(content, np.uint8)
    cuts = np.flatnonzero((characters == ord(delimiter)) | (characters == ord("\n")))
    counts = np.diff(np.flatnonzero(characters[cuts] == ord("\n")), prepend=-1)

    # Arrow holds cells end to end. With the separators taken out, each cut moves back by the number before it.
    bare = content.translate(None, f"{delimiter}\n".encode())
    offsets = np.zeros(len(cuts) + 1, np.int32)
    np.subtract(cuts, np.arange(len(cuts), dtype=np.int32), out=offsets[1:], casting="unsafe")
    cells = pa.StringArray.from_buffers(len(cuts), pa.py_buffer(offsets), pa.py_buffer(bare))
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
