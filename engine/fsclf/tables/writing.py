"""Writing tables as CSV, TSV, gzip or Parquet, by the suffix of the file's name."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import IO, Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fsclf.runtime.files import PathLike
from fsclf.runtime.formulas import FORMULA, FORMULA_STARTS, as_text
from fsclf.tables.results import FileFormat, Writable
from fsclf.tables.roles import Roles
from fsclf.tables.table import Block, Table

Batch: TypeAlias = Mapping[str, Any]  # some rows, as a list or an array per column


class Format(FileFormat):
    """A file format, with Arrow to encode many rows quickly."""

    def encode(self, batch: Batch, inert: bool = False) -> Any:
        """A batch ready for `write`. This is the costly half, and may run on any thread.

        If `inert`, text that a spreadsheet would run as a formula stays text.
        """
        columns = [_array(values) for values in batch.values()]
        if self.parquet:
            return pa.table(columns, list(batch))
        if inert:
            columns = [as_inert_text(column) for column in columns]
        cells = [self._quoted(column.cast(pa.string()).fill_null("")) for column in columns]
        return _joined(pc.binary_join_element_wise(*cells, self.delimiter))

    def inert_names(self, header: Iterable[str]) -> list[str]:
        return [name if self.parquet else as_text(name) for name in header]

    def encode_cells(self, cells: pa.Array, width: int) -> pa.Buffer:
        """Text cells that come row after row, as lines."""
        rows = pa.ListArray.from_arrays(np.arange(0, len(cells) + 1, width, dtype=np.int32), self._quoted(cells))
        return _joined(pc.binary_join(rows, self.delimiter))

    def _quoted(self, cells: pa.Array) -> pa.Array:
        if not _holds_any(cells, f'"\n\r{self.delimiter}'):
            return cells
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
        return pc.if_else(pc.match_substring_regex(cells, f'["\n\r{self.delimiter}]'), quoted, cells)


def write_columns(file: IO[bytes], columns: Batch, suffix: PathLike | None = "", report: bool = False) -> None:
    """Write a table held as columns. In a `report`, text that a spreadsheet would run as a formula stays text."""
    file_format = Format.of(suffix)
    header = file_format.inert_names(columns) if report else list(columns)
    file_format.write(file, header, [file_format.encode(columns, inert=report)])


def as_inert_text(values: Any) -> pa.Array:
    column = _array(values)
    if not pa.types.is_string(column.type) or not _holds_any(column, FORMULA_STARTS):
        return column
    return pc.replace_substring_regex(column, FORMULA, r"'\0")


def as_frame(batches: Iterable[Batch]) -> Any:
    """Batches as one DataFrame."""
    return pa.concat_tables(map(Format(parquet=True).encode, batches)).to_pandas()


@dataclass(frozen=True)
class Sheet(Writable):
    """A table that is held as columns."""

    columns: Batch
    report: bool = False

    @staticmethod
    def of_records(records: Sequence[Mapping[str, Any]]) -> "Sheet":
        """A report with a row for each record, and the columns of the first."""
        return Sheet({name: [record[name] for record in records] for name in records[0]}, report=True)

    def write(self, file: IO[bytes], name: PathLike | None = None) -> None:
        write_columns(file, self.columns, name, self.report)

    def to_frame(self) -> Any:
        return as_frame([self.columns])

    def as_rows(self) -> list[tuple[Any, ...]]:
        return list(zip(*(_array(values).to_pylist() for values in self.columns.values())))


@dataclass(frozen=True)
class Excerpt(Writable):
    """Some rows and columns of a table, with their cells as they were."""

    table: Table
    names: list[str]
    numeric: frozenset[str]  # the columns that formats with types hold as numbers
    roles: Roles  # to pass on
    lines: np.ndarray | None = None  # of the rows to include; all if None

    def write(self, file: IO[bytes], name: PathLike | None = None) -> None:
        file_format, header = Format.of(name), [*self.names, *self.roles.header()]
        places = self.table.places(self.names)

        def encode_text(block: Block, rows: np.ndarray) -> pa.Buffer:
            cells = pa.concat_arrays([block.cells(places), pa.array([""])])
            blank = len(cells) - 1  # the cell that fills the column of roles
            positions = np.full((len(rows), len(header)), blank)
            positions[:, : len(places)] = rows[:, None] * len(places) + np.arange(len(places))
            return file_format.encode_cells(cells.take(positions.ravel()), len(header))

        parts = map(file_format.encode, self._typed()) if file_format.parquet else self._map(encode_text)
        file_format.write(file, header, parts)

    def to_frame(self) -> Any:
        """The excerpt as a DataFrame. If the table came from one, it keeps that one's index and types."""
        if not hasattr(self.table.first_block(), "part"):
            return as_frame(self._typed())
        import pandas as pd

        places = self.table.places(self.names)
        frame = pd.concat(self._map(lambda block, rows: block.part(rows, places)))
        return frame.assign(**dict.fromkeys(self.roles.header()))

    def _typed(self) -> Iterator[Batch]:
        """The rows with the numeric columns as numbers, for formats that have types."""
        table, numeric = self.table, [name for name in self.names if name in self.numeric]
        textual = [name for name in self.names if name not in self.numeric]
        roles_header = replace(self.roles, decimal=None).header()

        def convert(block: Block, rows: np.ndarray) -> Batch:
            numbers = block.numbers(table.places(numeric), table.roles).values[rows]
            columns = dict(zip(numeric, numbers.T))
            columns |= {name: block.cells(table.places([name])).take(rows) for name in textual}
            in_order = {name: columns[name] for name in self.names}
            return in_order | dict.fromkeys(roles_header, pa.nulls(len(rows), pa.string()))

        return self._map(convert)

    def _map(self, function: Callable[[Any, np.ndarray], Any]) -> Iterator[Any]:
        """Apply a function to each block and the positions in it of the rows to include."""

        def on_wanted_rows(block: Block) -> Any:
            if self.lines is None:
                return function(block, np.arange(len(block.lines)))
            next_wanted = self.lines.take(np.searchsorted(self.lines, block.lines), mode="clip")
            return function(block, np.flatnonzero(next_wanted == block.lines))

        return self.table.map(on_wanted_rows)


def _array(values: Any) -> pa.Array:
    """None and NaN become blanks."""
    if isinstance(values, pa.Array):
        return values
    if isinstance(values, np.ndarray) and values.dtype == np.object_:
        values = values.tolist()
    return pa.array(values, from_pandas=True)


def _holds_any(cells: pa.Array, characters: str) -> bool:
    """Whether any of these characters may be in the cells. This is far quicker than a look at each cell."""
    content = (cells.buffers()[2] or pa.py_buffer(b"")).to_pybytes()
    return any(character.encode() in content for character in characters)


def _joined(lines: pa.Array) -> pa.Buffer:
    """The lines as one run of bytes, with a line break after each."""
    ended = pa.concat_arrays([lines, pa.array([""])])
    return pc.binary_join(pa.ListArray.from_arrays([0, len(ended)], ended), "\n")[0].as_buffer()
