"""Rows that cannot be read. They stop a run, unless it is one that sets them aside and goes on with the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from fsclf.errors import DataError
from fsclf.tables.cells.numbers import Numbers
from fsclf.tables.roles import Roles

if TYPE_CHECKING:
    from fsclf.tables.table import Block


class Reject(NamedTuple):
    line: int
    reason: str
    cells: Sequence[str]


class BadRows(DataError):
    """Some rows of a block cannot be read. The message is about the first of them."""

    def __init__(self, message: str, rejects: Sequence[Reject] = (), rest: "Block | None" = None) -> None:
        super().__init__(message)
        self.rejects = rejects
        self.rest = rest  # the block without them


@dataclass(frozen=True)
class SomeRows:
    """A block with only some of its rows."""

    block: "Block"
    rows: np.ndarray  # positions

    @property
    def lines(self) -> np.ndarray:
        return self.block.lines[self.rows]

    def cells(self, columns: np.ndarray) -> pa.Array:
        wanted = self.rows[:, None] * len(columns) + np.arange(len(columns))
        return self.block.cells(columns).take(wanted.ravel())

    def numbers(self, columns: np.ndarray, roles: Roles) -> Numbers:
        return Numbers(*(part[self.rows] for part in self.block.numbers(columns, roles)))
