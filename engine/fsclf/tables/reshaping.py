"""Whole-table changes of shape: genes as rows to genes as columns, and columns that are added or replaced."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa

from fsclf.errors import DataError, listing
from fsclf.runtime.progress import log
from fsclf.tables.cells.names import spelling_key
from fsclf.tables.cells.numbers import Numbers
from fsclf.tables.formats import gene_tables
from fsclf.tables.roles import Roles
from fsclf.tables.table import Block, Table, TextBlock

SAMPLE_ID = "sample_id"
SOUGHT_FEATURES, SOUGHT_BLOCKS = 50, 20


def transposed(table: Table, samples: np.ndarray | None = None) -> Table:
    """A row per sample from a row per gene. Unless the format tells where the `samples` are, the cells show it."""
    if samples is None:
        table = gene_tables.as_matrix(table)
    block = table.whole()
    if samples is None:
        samples = gene_tables.sample_columns(table, block)
        if others := [table.header[place] for place in np.setdiff1d(np.arange(1, len(table.names)), samples)]:
            log.info(f"{table.name}: these columns are not samples: {listing(list(dict.fromkeys(others)))}")
    if not len(samples):
        raise DataError(f"{table.name} has no sample columns after the features' names")
    sample_names = [table.header[place] for place in samples]
    replace(table, header=["", *sample_names]).refuse_repeated_names()

    name_place, description_place = gene_tables.name_columns(table, samples)
    names = [name.strip() for name in block.cells(np.array([name_place])).to_pylist()]
    genes = np.flatnonzero([name not in gene_tables.SUMMARY_ROWS for name in names])
    features, namesakes = numbered([names[row] for row in genes], table.name)
    descriptions = {}
    if description_place is not None:
        descriptions = dict(zip(features, block.cells(np.array([description_place])).take(genes).to_pylist()))

    cells = pa.concat_arrays([block.text, pa.array(sample_names)])
    ids = len(block.text) + np.arange(len(samples))
    grid = np.column_stack([ids, genes * block.width + samples[:, None]])
    turned = TextBlock(cells.take(grid.ravel()), len(features) + 1, np.arange(len(samples)) + 1)
    result = Table.of_block(table.name, [SAMPLE_ID, *features], turned, row_word="sample")
    result = replace(result, sample_ids=tuple(sample_names))
    roles = table.roles.among(result.names)
    return replace(result, roles=roles, descriptions=descriptions, delimiter=table.delimiter, namesakes=namesakes)


def lying_as(table: Table, features: Sequence[str]) -> Table:
    """The table with these features as columns. It is turned if more of them are listed down its first columns."""
    sought = features[:SOUGHT_FEATURES]
    in_header = sum(table.find(name) is not None for name in sought)
    if in_header > len(sought) / 2:
        return table
    keys, first_columns = {spelling_key(name).casefold() for name in sought}, np.arange(min(2, len(table.header)))
    in_rows: set[str] = set()
    for block in islice(table.sound_blocks(), SOUGHT_BLOCKS):
        cells = block.cells(first_columns).to_pylist()
        in_rows |= keys.intersection(spelling_key(cell.strip()).casefold() for cell in cells)
        if len(in_rows) > in_header:
            return transposed(table)
    return table


def numbered(names: list[str], where: str) -> tuple[list[str], tuple[tuple[str, ...], ...]]:
    """Distinct names, in which the second TP53 is TP53#2, and the groups of them that were one name."""
    groups: dict[str, list[str]] = {}
    distinct = []
    for name in names:
        group = groups.setdefault(name, [])
        group.append(name if name and not group else f"{name}#{len(group) + 1}")
        distinct.append(group[-1])
    if repeats := len(names) - len(groups):
        log.warning(f"{where}: {repeats:,} genes repeat a name; each sample's highest value is NAME, the next NAME#2")
    return distinct, tuple(tuple(group) for group in groups.values() if len(group) > 1)


def with_sorted_namesakes(table: Table) -> Table:
    """Each sample's values for genes of one name, from the highest down, so that the order of listing cannot matter.

    The highest keeps the plain name, which is the one that another platform has. The lowest is often a dead probe.
    """
    if not table.namesakes:
        return table
    names = [name for group in table.namesakes for name in group]
    places = table.places(names)
    group_numbers = np.repeat(np.arange(len(table.namesakes)), list(map(len, table.namesakes)))

    def sort(block: Block) -> Block:
        values = block.numbers(places, table.roles).values
        order = np.lexsort((-values, np.broadcast_to(group_numbers, values.shape)))
        cells = block.cells(places).take((order + len(places) * np.arange(len(values))[:, None]).ravel())
        return OverlaidBlock(block, TextBlock(cells, len(places), block.lines), places)

    return replace(table.with_blocks(sort), namesakes=())


def with_columns(table: Table, columns: Mapping[str, Sequence[str]], known_lines: np.ndarray | None = None) -> Table:
    """The table with further columns of text, each with a cell for every row. Knowing its lines saves a pass."""
    if not columns:
        return table
    lines = table.lines() if known_lines is None else known_lines
    text = pa.concat_arrays([pa.array(cells, pa.string()) for cells in columns.values()])
    places = len(table.header) + np.arange(len(columns))

    def widen(block: Block) -> Block:
        grid = np.searchsorted(lines, block.lines)[:, None] + len(lines) * np.arange(len(columns))
        if hasattr(block, "with_columns"):  # rows of a DataFrame, which keep their index and types
            return block.with_columns({name: text.take(cells) for name, cells in zip(columns, grid.T)})
        return OverlaidBlock(block, TextBlock(text.take(grid.ravel()), len(columns), block.lines), places)

    return replace(table.with_blocks(widen), header=[*table.header, *columns])


def with_traits(table: Table, traits: list[tuple[str, list[str]]]) -> Table:
    """The table with what its file says of the samples. Such columns can be the label, and are never features."""
    taken, columns = set(table.header), {}
    for trait, values in traits:
        name = unused_name(trait, taken)
        if trait in columns:
            log.warning(f"{table.name}: several lines are about {trait!r}, so a later one is the column {name!r}")
        taken.add(name)
        columns[name] = values
    return with_columns(table, columns).with_roles(keep=list(columns))


def unused_name(name: str, taken: Container[str]) -> str:
    """The name itself if it is free, and else the first free one of NAME#2, NAME#3 and so on."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}#{number}"
    return candidate


@dataclass(frozen=True)
class OverlaidBlock:
    """A block in which the columns at some places, within it or past its end, come from another."""

    base: Block
    overlay: TextBlock
    places: np.ndarray  # of the overlay's columns

    @property
    def lines(self) -> np.ndarray:
        return self.base.lines

    def cells(self, columns: np.ndarray) -> pa.Array:
        is_overlaid, own = self._find(columns)
        if not is_overlaid.any():
            return self.base.cells(columns)
        base, overlay = self.base.cells(columns[~is_overlaid]), self.overlay.cells(own)
        grid = np.empty((len(self.lines), len(columns)), np.intp)
        grid[:, ~is_overlaid] = np.arange(len(base)).reshape(len(grid), len(columns) - len(own))
        grid[:, is_overlaid] = len(base) + np.arange(len(overlay)).reshape(len(grid), len(own))
        return pa.concat_arrays([base, overlay]).take(grid.ravel())

    def numbers(self, columns: np.ndarray, roles: Roles) -> Numbers:
        is_overlaid, own = self._find(columns)
        base = self.base.numbers(columns[~is_overlaid], roles)
        if not is_overlaid.any():
            return base
        shape = (len(self.lines), len(columns))
        merged = Numbers(np.empty(shape), np.empty(shape, bool))
        for whole, from_base, from_overlay in zip(merged, base, self.overlay.numbers(own, roles)):
            whole[:, ~is_overlaid], whole[:, is_overlaid] = from_base, from_overlay
        return merged

    def _find(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of these columns are overlaid, and where in the overlay those stand."""
        is_overlaid, order = np.isin(columns, self.places), np.argsort(self.places)
        return is_overlaid, order[np.searchsorted(self.places, columns[is_overlaid], sorter=order)]
