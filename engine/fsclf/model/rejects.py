"""Rows that cannot be read. They stop a run, unless it is one that sets them aside and scores the rest."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from fsclf.errors import DataError
from fsclf.runtime.files import PathLike
from fsclf.tables.cells.numbers import Numbers
from fsclf.tables.matching import Match
from fsclf.tables.roles import Roles
from fsclf.tables.table import Block, RaggedRows
from fsclf.tables.writing import Format, Sheet

ADVICE = "--rejects FILE sets such rows aside"


class Reject(NamedTuple):
    line: int
    reason: str
    cells: Sequence[str]


class ReadBlock(NamedTuple):
    block: Block  # without the rejects
    X: np.ndarray
    new_categories: Counter[str]  # how many cells of each feature held one
    rejects: list[Reject]


def read_block(part: Callable[[], Block], match: Match, set_aside: bool) -> ReadBlock:
    """Read a part of a table. Its ragged rows, and those with stray words, are `set_aside` or else are an error."""
    rejects = []
    try:
        block = part()
    except RaggedRows as ragged:
        if not set_aside:
            raise DataError(f"{ragged}. {ADVICE}") from None
        block, rejects = ragged.block, [Reject(*fault) for fault in ragged.faults]
    try:
        return ReadBlock(block, *match.read(block), rejects)
    except DataError as error:
        *_, faults = match.read_leniently(block)
        if not faults:
            raise
        if not set_aside:
            raise DataError(f"{error}. {ADVICE}") from None

    width = len(match.table.header)
    cells = block.cells(np.arange(width))
    for row, reason in faults.items():
        rejects.append(Reject(int(block.lines[row]), reason, cells.slice(row * width, width).to_pylist()))
    block = _SomeRows(block, np.delete(np.arange(len(block.lines)), list(faults)))
    return ReadBlock(block, *match.read(block), rejects)


def save_rejects(rejects: list[Reject], delimiter: str | None, path: PathLike) -> None:
    """Write each one's line, reason and text, in which the cells are joined by the table's own delimiter."""
    rejects, table_format = sorted(rejects), Format(delimiter or ",")
    columns = {
        "line": [reject.line for reject in rejects],
        "reason": [reject.reason for reject in rejects],
        "text": [table_format.encode_rows([reject.cells]).decode().removesuffix("\n") for reject in rejects],
    }
    Sheet(columns, report=True).save(path)


@dataclass(frozen=True)
class _SomeRows:
    """A block of any kind, with only some of its rows."""

    block: Block
    rows: np.ndarray  # positions

    @property
    def lines(self) -> np.ndarray:
        return self.block.lines[self.rows]

    def cells(self, columns: np.ndarray) -> pa.Array:
        wanted = self.rows[:, None] * len(columns) + np.arange(len(columns))
        return self.block.cells(columns).take(wanted.ravel())

    def numbers(self, columns: np.ndarray, roles: Roles) -> Numbers:
        return Numbers(*(part[self.rows] for part in self.block.numbers(columns, roles)))
