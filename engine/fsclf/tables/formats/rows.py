"""Rows of text cells as a file holds them, before anything is known of its header."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


@dataclass(frozen=True)
class Rows:
    """Rows of any lengths."""

    cells: pa.Array  # row after row
    counts: np.ndarray  # of each row's cells
    lines: np.ndarray

    @classmethod
    def of_lists(cls, rows: Sequence[Sequence[str]], lines: Sequence[int]) -> "Rows":
        nested = pa.array(rows, pa.list_(pa.string()))
        return cls(nested.flatten(), nested.value_lengths().to_numpy(), np.array(lines, dtype=np.intp))

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def starts(self) -> np.ndarray:
        """The position of each row's first cell."""
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def filled(self) -> np.ndarray:
        """Which cells hold more than white space."""
        return _is_filled(self.cells)

    @property
    def filled_counts(self) -> np.ndarray:
        """How many cells of each row are filled."""
        running = np.append(0, np.cumsum(self.filled))
        return running[self.starts + self.counts] - running[self.starts]

    def has_cell(self, place: int) -> np.ndarray:
        """Which rows have something at this place. It is much quicker than `filled`, which looks at every cell."""
        reaches = self.counts > place
        reaches[reaches] = _is_filled(self.cells.take(self.starts[reaches] + place))
        return reaches

    def all_plainly_fill(self, place: int) -> bool:
        """The quickest test that no row is blank: at a place that all reach, each cell ends in a visible character."""
        _, offsets, content = self.cells.buffers()
        bounds = np.frombuffer(offsets, np.int32, len(self.cells) + 1, self.cells.offset * 4)
        starts, ends = bounds[self.starts + place], bounds[self.starts + place + 1]
        if not len(self) or not (ends > starts).all():
            return False
        last_bytes = np.frombuffer(content, np.int8)[ends - 1]  # those beyond ASCII are negative
        return bool((last_bytes > ord(" ")).all())

    def only(self, wanted: np.ndarray) -> "Rows":
        if wanted.all():
            return self
        return Rows(self.cells.filter(np.repeat(wanted, self.counts)), self.counts[wanted], self.lines[wanted])

    def head(self, count: int) -> "Rows":
        return Rows(self.cells[: self.counts[:count].sum()], self.counts[:count], self.lines[:count])

    def are_blank(self) -> np.ndarray:
        if self.has_cell(0).all():
            return np.zeros(len(self), bool)
        return self.filled_counts == 0

    def without_blanks(self) -> "Rows":
        return self.only(~self.are_blank())

    def row(self, at: int | np.integer, most: int | None = None) -> list[str]:
        """The cells of one row, or its first `most`, without outer spaces."""
        return [cell.strip() for cell in self.cells.slice(self.starts[at], self.counts[at])[:most].to_pylist()]


def _is_filled(cells: pa.Array) -> np.ndarray:
    is_empty = pc.binary_length(cells).to_numpy() == 0
    return ~is_empty & ~pc.utf8_is_space(cells).to_numpy(zero_copy_only=False)
