"""The one interface to every table: named columns, read a block of rows at a time and as often as needed."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Protocol, TypeVar

import numpy as np
import pyarrow as pa

from fsclf.errors import DataError, listing, nearest
from fsclf.runtime.parallel import in_threads
from fsclf.tables import limits
from fsclf.tables.cells.names import is_respelling, spelling_key
from fsclf.tables.cells.numbers import Numbers, parse
from fsclf.tables.roles import MARK, Roles

R = TypeVar("R")


class Block(Protocol):
    """Consecutive rows of a table."""

    @property
    def lines(self) -> np.ndarray:
        """Where each row stands in its file."""

    def cells(self, columns: np.ndarray) -> pa.Array:
        """The text of these columns, row after row."""

    def numbers(self, columns: np.ndarray, roles: Roles) -> Numbers:
        """These columns as a matrix."""


@dataclass(frozen=True)
class TextBlock:
    text: pa.Array  # every cell, row after row
    width: int
    lines: np.ndarray

    def cells(self, columns: np.ndarray) -> pa.Array:
        return self.text.take((np.arange(len(self.lines))[:, None] * self.width + columns).ravel())

    def numbers(self, columns: np.ndarray, roles: Roles) -> Numbers:
        if len(columns) * 2 < self.width:
            parsed = parse(self.cells(columns), roles.decimal, roles.na)
            return Numbers(*(part.reshape(len(self.lines), len(columns)) for part in parsed))
        wanted = np.zeros((len(self.lines), self.width), bool)  # stepping over a few cells beats copying the rest
        wanted[:, columns] = True
        parsed = parse(self.text, roles.decimal, roles.na, wanted.ravel())
        return Numbers(*(part.reshape(wanted.shape).take(columns, axis=1) for part in parsed))

    def rows(self, first: int, count: int) -> "TextBlock":
        cells = self.text.slice(first * self.width, count * self.width)
        return TextBlock(cells, self.width, self.lines[first : first + count])

    def only(self, wanted: np.ndarray) -> "TextBlock":
        """The rows for which `wanted` is true."""
        return TextBlock(self.text.filter(np.repeat(wanted, self.width)), self.width, self.lines[wanted])


class RaggedRows(DataError):
    """Some rows of a block have too few cells or too many. A caller that can do without them takes the others."""

    def __init__(self, message: str, block: Block, faults: list[tuple[int, str, list[str]]]) -> None:
        super().__init__(message)
        self.block = block  # the sound rows
        self.faults = faults  # the line, the reason and the cells of each ragged row


def sound_rows(part: Callable[[], Block]) -> Block:
    """A part's block, without any ragged rows. It serves a first look at a table, before the table is read in full."""
    try:
        return part()
    except RaggedRows as ragged:
        return ragged.block


@dataclass(frozen=True)
class Table:
    name: str
    header: list[str]
    parts: Callable[[], Iterable[Callable[[], Block]]]  # each part parses into a block, on any thread
    roles: Roles = field(default_factory=Roles)
    descriptions: dict[str, str] = field(default_factory=dict)
    row_word: str = "line"
    sample_ids: tuple[str, ...] = ()  # of a turned table, whose rows have no lines in the file
    delimiter: str | None = None  # of a text file, whose numbers may be written in a local style
    last_rows: Callable[[], Block] | None = None  # of a text file or a sheet, which may end in a row of totals
    namesakes: tuple[tuple[str, ...], ...] = ()  # the columns of each gene that was listed more than once

    def __post_init__(self) -> None:
        limits.check(len(self.header), limits.COLUMNS, "columns", self.name)
        if all(name.startswith(MARK) for name in self.header):
            raise DataError(f"{self.name} has no columns")

    def refuse_repeated_names(self) -> None:
        if len(set(self.header)) < len(self.header):
            name = Counter(self.header).most_common(1)[0][0]
            places = [at + 1 for at, other in enumerate(self.header) if other == name]
            raise DataError(f"{self.name}: header columns {listing(places)} share the name {name!r}; rename one")

    @classmethod
    def of_block(cls, name: str, header: list[str], block: Block, row_word: str = "line") -> "Table":
        return cls(name, header, lambda: [lambda: block], row_word=row_word)

    @cached_property
    def names(self) -> list[str]:
        """The user's columns: all but the one that carries roles."""
        return [name for name in self.header if not name.startswith(MARK)]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.header)}

    @cached_property
    def _loose_names(self) -> dict[str, str | None]:
        return _only_names(self.names, _loosely)

    @cached_property
    def _respelt_names(self) -> dict[str, str | None]:
        return _only_names(self.names, spelling_key)

    def find(self, name: str) -> str | None:
        """The column of this name, or else the only one that is another spelling of it.

        Spellings differ in letter case, in spaces for underscores, in R's dots, or in the version of an Ensembl id.
        """
        if name in self._places:
            return name
        if (found := self._loose_names.get(_loosely(name))) is not None or name.isalpha():
            return found
        found = self._respelt_names.get(spelling_key(name))
        return found if found is not None and is_respelling(name, found) else None

    def require(self, name: str, purpose: str) -> str:
        if (found := self.find(name)) is None:
            raise DataError(f"{self.name} has no column {name!r} for {purpose}; {nearest(name, self.names)}")
        return found

    def places(self, names: Sequence[str]) -> np.ndarray:
        return np.array([self._places[name] for name in names], dtype=np.intp)

    def name_rows(self, *lines: int) -> str:
        """Some rows as a message names them, such as `line 3, 8` or `sample 'S10'`."""
        names = [repr(self.sample_ids[line - 1]) for line in lines] if self.sample_ids else lines
        return f"{self.row_word} {listing(names)}"

    def where(self, line: int, column: str) -> str:
        return f"{self.name}, {self.name_rows(line)}, column {column!r}"

    def damaged_roles(self) -> DataError:
        return DataError(f"{self.name}: the name of its {MARK} column is damaged; remove that column")

    def with_roles(self, **roles: object) -> "Table":
        changed = self.roles.overridden(**roles)
        return self if changed == self.roles else replace(self, roles=changed)

    def map(self, function: Callable[[Block], R]) -> Iterator[R]:
        """Apply a function to each block, in parallel and in order. There is always a first block."""
        return in_threads(lambda part: function(part()), self.parts())

    def first_block(self) -> Block:
        return next(self.sound_blocks())

    def sound_blocks(self) -> Iterator[Block]:
        return map(sound_rows, self.parts())

    def with_blocks(self, change: Callable[[Any], Block]) -> "Table":
        """This table with each block changed as it is read."""

        def changed(part: Callable[[], Block]) -> Block:
            try:
                return change(part())
            except RaggedRows as ragged:
                raise RaggedRows(str(ragged), change(ragged.block), ragged.faults) from None

        return replace(self, parts=lambda: (partial(changed, part) for part in self.parts()))

    def lines(self) -> np.ndarray:
        return np.concatenate(list(self.map(lambda block: block.lines)))

    def whole(self) -> TextBlock:
        """All of the table as one block."""
        everything = np.arange(len(self.header))
        text, lines = zip(*self.map(lambda block: (block.cells(everything), block.lines)))
        return TextBlock(pa.concat_arrays(text), len(self.header), np.concatenate(lines))

    def text(self, names: Sequence[str]) -> dict[str, pa.Array]:
        places = self.places(names)
        blocks = list(self.map(lambda block: [block.cells(place) for place in places[:, None]]))
        return {name: pa.concat_arrays(parts) for name, parts in zip(names, zip(*blocks))}

    def coded(self, names: Sequence[str]) -> tuple[np.ndarray, list[str]]:
        """The text of at least one column, as a matrix of positions in a list of the distinct cells."""
        places = self.places(names)
        coded = pa.chunked_array(self.map(lambda block: block.cells(places))).dictionary_encode().combine_chunks()
        return coded.indices.to_numpy().reshape(-1, len(names)), coded.dictionary.to_pylist()


def _only_names(names: list[str], key_of: Callable[[str], str]) -> dict[str, str | None]:
    """The name that has each key, or None where several have it."""
    only: dict[str, str | None] = {}
    for name in names:
        key = key_of(name)
        only[key] = None if key in only else name
    return only


def _loosely(name: str) -> str:
    return name.strip().casefold().replace(" ", "_")
