"""Tables whose columns have types already: DataFrames and Parquet files."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa

from fsclf.errors import DataError
from fsclf.tables import limits
from fsclf.tables.cells.numbers import Numbers, blank_out, parse
from fsclf.tables.roles import Roles
from fsclf.tables.table import Block, Table

BLOCK_CELLS = 500_000
WIDE = 200  # columns


@dataclass(frozen=True)
class FrameBlock:
    frame: pd.DataFrame
    first_row: int

    @property
    def lines(self) -> np.ndarray:
        return np.arange(len(self.frame)) + self.first_row + 1

    def cells(self, columns: np.ndarray) -> pa.Array:
        text = pa.concat_arrays([pa.array([], pa.string()), *(_text(self.frame.iloc[:, at]) for at in columns)])
        return text.take(np.arange(len(text)).reshape(len(columns), len(self.frame)).T.ravel())

    def numbers(self, columns: np.ndarray, roles: Roles) -> Numbers:
        typed = np.array([dtype.kind in "iuf" for dtype in self.frame.dtypes.tolist()], bool)[columns]
        values = np.empty((len(self.frame), len(columns)))
        words = np.zeros(values.shape, bool)
        values[:, _all_or(typed)] = self.frame.take(columns[typed], axis=1).to_numpy(float)
        if not typed.all():
            parsed = parse(self.cells(columns[~typed]), roles.decimal, roles.na)
            values[:, ~typed], words[:, ~typed] = (part.reshape(len(values), (~typed).sum()) for part in parsed)
        return Numbers(blank_out(values, roles.na), words)


@dataclass(frozen=True)
class OriginalBlock(FrameBlock):
    """Rows of the user's own DataFrame, with the named levels of its index repeated as the first columns."""

    levels: int

    def part(self, rows: np.ndarray, columns: np.ndarray) -> pd.DataFrame:
        return self.frame.iloc[rows, columns[columns >= self.levels]]


def from_frame(frame: pd.DataFrame) -> Table:
    """A named index counts as identifiers."""
    if frame.shape[1] > WIDE:  # read_csv leaves each column on its own, which slows every slice; a copy joins them
        frame = frame.copy()
    index = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(index).set_axis(frame.index) if index else frame
    blocks = len(frame) // _rows_per_block(frame.shape[1]) + 1
    ends = np.arange(blocks + 1) * len(frame) // blocks

    def parts() -> Iterator[Callable[[], Block]]:
        return (partial(OriginalBlock, frame.iloc[at:end], at, len(index)) for at, end in pairwise(ends.tolist()))

    header = [str(name).strip() for name in frame.columns.tolist()]
    categorical = [name for name, dtype in zip(header, frame.dtypes) if isinstance(dtype, pd.CategoricalDtype)]
    return Table(
        "the data",
        header,
        parts,
        Roles(identifiers=tuple(map(str, index)), categorical=tuple(categorical)),
        row_word="row",
    )


def read_parquet(file: IO[bytes], name: str) -> Table:
    from pyarrow.parquet import ParquetFile

    def frames() -> Iterator[pd.DataFrame]:
        """An empty frame that shows the columns, and then the rows."""
        try:
            parquet = ParquetFile(file)
            groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
            limits.check_unpacked(sum(group.total_byte_size for group in groups), file.seek(0, 2), name)
            batches = parquet.iter_batches(_rows_per_block(len(parquet.schema_arrow)))
            yield parquet.schema_arrow.empty_table().to_pandas(ignore_metadata=True)
            yield from (batch.to_pandas(ignore_metadata=True, integer_object_nulls=True) for batch in batches)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            raise DataError(f"{name} is a damaged Parquet file: {error}") from None

    def parts() -> Iterator[Callable[[], Block]]:
        rows = 0
        for frame in frames():
            yield partial(FrameBlock, frame, rows)
            rows += len(frame)

    empty = from_frame(next(frames()).rename(columns={"__index_level_0__": ""}))
    return Table(name, empty.header, parts, empty.roles, row_word="row")


def _rows_per_block(columns: int) -> int:
    return max(100, BLOCK_CELLS // max(columns, 1))


def _all_or(mask: np.ndarray) -> np.ndarray | slice:
    return slice(None) if mask.all() else mask


def _text(column: pd.Series) -> pa.Array:
    text = pa.array(column if column.dtype.kind in "iuf" else column.astype("string")).cast(pa.string()).fill_null("")
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
