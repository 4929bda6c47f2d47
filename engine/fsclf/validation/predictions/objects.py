"""The result of `predict` or `crossval` as a table, with its numbers kept as numbers."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from fsclf.tables.cells.numbers import Numbers, parse
from fsclf.tables.roles import MARK, Roles
from fsclf.tables.table import Block, Table
from fsclf.tables.writing import Batch


@dataclass(frozen=True)
class ArrayBlock:
    """Rows that are held as an array for each column."""

    arrays: list[Any]
    first_row: int

    @property
    def lines(self) -> np.ndarray:
        return self.first_row + np.arange(len(self.arrays[0]))

    def cells(self, columns: np.ndarray) -> pa.Array:
        by_column = pa.concat_arrays([self._text(at) for at in columns])
        return by_column.take(np.arange(len(by_column)).reshape(len(columns), -1).T.ravel())

    def numbers(self, columns: np.ndarray, roles: Roles) -> Numbers:
        shape = (len(self.arrays[0]), len(columns))
        values, words = np.empty(shape, order="F"), np.zeros(shape, bool)
        for place, at in enumerate(columns):
            if isinstance(array := self.arrays[at], np.ndarray) and array.dtype.kind in "iuf":
                values[:, place] = array
            else:
                values[:, place], words[:, place] = parse(self._text(at), roles.decimal, roles.na)
        return Numbers(values, words)

    def _text(self, at: int) -> pa.Array:
        array = self.arrays[at]
        typed = array if isinstance(array, pa.Array) else pa.array(array, from_pandas=True)
        return typed.cast(pa.string()).fill_null("")


def as_table(batches: Iterable[Batch]) -> Table:
    """A table of these batches of rows, with the roles that its header carries."""
    held = list(batches)
    header = list(held[0])

    def parts() -> Iterator[Callable[[], Block]]:
        first_row = 1
        for batch in held:
            yield partial(ArrayBlock, list(batch.values()), first_row)
            first_row += len(batch[header[0]])

    roles = next((Roles.from_header(name) for name in header if name.startswith(MARK)), Roles())
    return Table("the data", header, parts, roles, row_word="row")
