"""Rows that sum up the others, which spreadsheets and reports add to a table.

Such a row is known by its numbers, which are the sums of their columns. A word such as `Total` makes less evidence
enough, and lets means and subtotals count too. The whole table is read only if its first or last rows stand out.
"""

from dataclasses import replace

import numpy as np

from fsclf.errors import listing
from fsclf.runtime.progress import log
from fsclf.tables.cells.numbers import matches
from fsclf.tables.table import Block, Table, TextBlock

LAST_ROWS = 4  # that may be summaries, as in a total, a mean and a count
NEIGHBOURS = 40  # the rows that they are first compared with
LOOKED_AT_COLUMNS, SUMMED_COLUMNS, NAMING_COLUMNS = 30, 8, 3
FEWEST_ROWS = 3
ROUNDING = 2e-3  # the cells may have been rounded after they were summed

_SUMMARY_WORD = (
    r"(?i)(^|\s)((sub)?tota(l|ls|le|al|ux)|sum|summe|suma|gesamt\S*|итого|合计|总计|合計|mean|average|avg)(\s|:|$)"
)


def without_totals(table: Table) -> Table:
    if table.last_rows is None:
        return table
    top = _suspect_columns(table, table.first_block(), at_end=False)
    bottom = _suspect_columns(table, table.last_rows(), at_end=True)
    table = replace(table, last_rows=None)
    columns = np.union1d(top, bottom)[:SUMMED_COLUMNS]
    if not len(columns):
        return table

    def read(block: Block) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return block.numbers(columns, table.roles).values, _are_named_summaries(table, block), block.lines

    values, named, lines = map(np.concatenate, zip(*map(read, table.sound_blocks())))
    total_lines = lines[_find_summaries(values, named)]
    if not len(total_lines):
        return table
    log.warning(f"{table.name}: rows of totals are passed over: {table.row_word} {listing(total_lines.tolist())}")
    return table.with_blocks(lambda block: block.only(~np.isin(block.lines, total_lines)))


def _suspect_columns(table: Table, block: Block, at_end: bool) -> np.ndarray:
    """The numeric columns of a row at this end of the table that is named as a summary or exceeds its neighbours."""
    assert isinstance(block, TextBlock)
    columns = np.arange(min(block.width, LOOKED_AT_COLUMNS))
    count = min(len(block.lines), NEIGHBOURS)
    edge = block.rows(len(block.lines) - count if at_end else 0, count)
    inwards = slice(None, None, -1 if at_end else 1)
    sizes = np.abs(edge.numbers(columns, table.roles).values)[inwards]
    named = _are_named_summaries(table, edge)[inwards]

    for at in range(min(LAST_ROWS if at_end else 1, count - 1)):
        filled = sizes[at] > 0
        exceeds = sizes[at] > np.nan_to_num(sizes[at + 1 :]).max(axis=0)
        if filled.any() and (named[at] or _most(exceeds[filled])):
            return columns[filled]
    return columns[:0]


def _are_named_summaries(table: Table, block: Block) -> np.ndarray:
    columns = np.arange(min(len(table.header), NAMING_COLUMNS))
    return matches(block.cells(columns), _SUMMARY_WORD).reshape(-1, len(columns)).max(axis=1)


def _find_summaries(values: np.ndarray, named: np.ndarray) -> np.ndarray:
    """Which rows are subtotals of the rows before them, or stand at an end and sum up the rest."""
    summaries = _find_subtotals(values, named)
    last_rows = np.arange(len(values))[-LAST_ROWS:]
    for at in last_rows:
        summaries[at] |= _sums_up(values[at], values[:at][~summaries[:at]], named[at], named[:at][~summaries[:at]])
    summaries[0] = _sums_up(values[0], values[1:][~summaries[1:]], named[0], named[1:][~summaries[1:]])
    return summaries


def _find_subtotals(values: np.ndarray, named: np.ndarray) -> np.ndarray:
    subtotals = np.zeros(len(values), bool)
    start = 0
    for at in np.flatnonzero(named).tolist():
        section = values[start:at]
        subtotals[at] = len(section) > 0 and _most(_equals(values[at], np.nansum(section, axis=0)))
        start = at + 1
    # Where the word is only a category, as in "Total loss", a few rows match by chance and the others do not.
    return subtotals if subtotals.sum() > 1 and _most(subtotals[named]) else np.zeros(len(values), bool)


def _sums_up(row: np.ndarray, others: np.ndarray, is_named: bool, others_named: np.ndarray) -> bool:
    if len(others) < FEWEST_ROWS:
        return False
    sums, largest = np.nansum(others, axis=0), np.nan_to_num(np.abs(others)).max(axis=0)
    is_sum = _equals(row, sums)
    if not is_named or others_named.any():
        beyond_every_row = (np.abs(row) > largest)[np.abs(row) > 0]
        return _most(is_sum) and (is_sum & beyond_every_row).sum() >= (1 if len(others) >= NEIGHBOURS else 2)
    means = sums / np.maximum(np.isfinite(others).sum(axis=0), 1)
    is_mean = np.isclose(row, means, rtol=0.01, atol=0.05)[np.abs(row) > 0]
    is_stale_sum = (np.abs(row) > FEWEST_ROWS * largest)[np.abs(row) > 0]  # rows were removed after the summing
    return len(is_sum) > 0 and bool(is_sum.any() or is_mean.all() or is_stale_sum.all())


def _equals(row: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Whether each of a row's values is as expected. Blanks and zeros say nothing, and are left out."""
    return np.isclose(row, expected, rtol=ROUNDING)[np.abs(row) > 0]


def _most(flags: np.ndarray) -> bool:
    return len(flags) > 0 and bool(flags.mean() >= 0.5)
