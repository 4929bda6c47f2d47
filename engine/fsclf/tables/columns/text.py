"""A column as it was typed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from fsclf.tables.table import Table


@dataclass(frozen=True)
class Text:
    cells: list[str]  # the distinct ones
    codes: np.ndarray  # each row's position among them

    @classmethod
    def of(cls, column: pa.Array) -> "Text":
        coded = column.dictionary_encode()
        return cls(coded.dictionary.to_pylist(), coded.indices.to_numpy())

    @classmethod
    def of_numbers(cls, values: np.ndarray) -> "Text":
        distinct, codes = np.unique(values, return_inverse=True)
        return cls(pa.array(distinct, from_pandas=True).cast(pa.string()).fill_null("").to_pylist(), codes)

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows hold each cell."""
        return np.bincount(self.codes, minlength=len(self.cells))

    def cell(self, row: int) -> str:
        return self.cells[self.codes[row]]


def read_text(table: Table, names: Sequence[str]) -> dict[str, Text]:
    """These columns, in one pass over the table."""
    if not names:
        return {}
    codes, cells = table.coded(names)
    texts = {}
    for name, column in zip(names, codes.T):
        is_used = np.zeros(len(cells), bool)
        is_used[column] = True
        own_positions = np.cumsum(is_used, dtype=np.int32) - 1
        texts[name] = Text([cells[at] for at in np.flatnonzero(is_used).tolist()], own_positions[column])
    return texts
