"""DataFrames, whose columns have types already."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from fsclf.tables.cells.numbers import Numbers, blank_out, parse
from fsclf.tables.roles import Roles
from fsclf.tables.table import Block, Table

BLOCK_CELLS = 500_000
WIDE = 90  # columns; pandas warns of a frame in over 100 pieces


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
    """Rows of the user's own DataFrame, with the identifiers in its index repeated as the first columns."""

    levels: int

    def part(self, rows: np.ndarray, columns: np.ndarray) -> pd.DataFrame:
        return self.frame.iloc[rows, columns[columns >= self.levels]]

    def with_columns(self, columns: dict[str, pa.Array]) -> "OriginalBlock":
        added = pd.DataFrame({name: cells.to_pylist() for name, cells in columns.items()}, self.frame.index)
        return replace(self, frame=pd.concat([self.frame, added], axis=1))


def from_frame(frame: pd.DataFrame) -> Table:
    """An index counts as identifiers if it is named, or holds text such as the names of genes or samples."""
    if frame.shape[1] > WIDE:  # read_csv leaves each column on its own, which slows every slice; a copy joins them
        frame = frame.copy()
    levels = [""] if frame.index.name is None and frame.index.inferred_type == "string" else frame.index.names
    index = [name for name in levels if name is not None and name not in frame.columns]
    if index:
        frame = frame.rename_axis(levels).reset_index(index).set_axis(frame.index)
    blocks = len(frame) // rows_per_block(frame.shape[1]) + 1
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


def rows_per_block(columns: int) -> int:
    return max(100, BLOCK_CELLS // max(columns, 1))


def _all_or(mask: np.ndarray) -> np.ndarray | slice:
    return slice(None) if mask.all() else mask


def _text(column: pd.Series) -> pa.Array:
    if column.dtype.kind not in "iuf":
        column = _decoded(column).astype("string")
    # The command line hides pandas from Arrow, which then takes a Series for a list and NaN for a number.
    text = pa.array(column.values, from_pandas=True).cast(pa.string()).fill_null("")
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def _decoded(column: pd.Series) -> pd.Series:
    """Bytes are text if they can be, and are else written in hexadecimal, as suits a binary id."""

    def decode(cell: bytes) -> str:
        text = cell.decode(errors="replace")
        return text if text.isprintable() and "\ufffd" not in text else cell.hex()

    holds_bytes = pd.api.types.infer_dtype(column) == "bytes"
    return column.map(decode, na_action="ignore") if holds_bytes else column
