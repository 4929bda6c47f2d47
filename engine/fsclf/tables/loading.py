"""From a table to a `Dataset`: settling each column's type, once."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from fsclf.errors import DataError, UsageError, listing
from fsclf.runtime.chunks import thinned
from fsclf.runtime.progress import log
from fsclf.tables import casting
from fsclf.tables.cells.labels import find_classes, tidy
from fsclf.tables.cells.numbers import missing_spellings, parse
from fsclf.tables.cells.periods import order_periods
from fsclf.tables.dataset import Columns, Dataset
from fsclf.tables.roles import LABEL_NAMES, Roles
from fsclf.tables.table import Block, Table
from fsclf.tables.weights import read_weights
from fsclf.tables.writing import Excerpt

_IN_ANOTHER_STYLE = re.compile(r"[-+]?\d+,\d+|[-+]?\d+\.\d+")
_WITH_A_UNIT = re.compile(r"[-+]?\d[\d.,]* \D{1,6}|(?:EUR|USD|GBP|CHF|CNY) ?[-+]?\d[\d.,]*")


@dataclass(frozen=True)
class Labelled:
    """A table's labelled rows as a dataset, and the way back to the table."""

    table: Table  # with its roles settled
    data: Dataset
    rows: np.ndarray  # the table's row for each of the dataset's
    lines: np.ndarray  # of all the table's rows, with a label or without
    all_groups: np.ndarray | None
    all_periods: np.ndarray | None
    group_column: str | None
    positive_is_clear: bool

    def require_positive(self, option: str) -> None:
        if not self.positive_is_clear:
            raise UsageError(f"{option} depends on the positive class; pass --positive ({listing(self.data.classes)})")

    def excerpt(self, names: list[str], rows: np.ndarray | None, plain: bool, **roles: str | None) -> Excerpt:
        """Some columns and labelled rows (or all rows) of the table, with the roles that a reader could not tell."""
        said = self.table.roles.among(names).overridden(**roles)
        if [name for name in names if name.casefold() in LABEL_NAMES] == [said.target]:
            said = replace(said, target=None)
        columns = self.data.columns
        numeric = frozenset(columns.names).difference(columns.categories)
        lines = None if rows is None else self.lines[self.rows[rows]]
        return Excerpt(self.table, names, numeric, Roles() if plain else said, lines)


def load(table: Table) -> Labelled:
    roles = casting.named_roles(table)
    target = roles.target or ""
    set_aside = roles.carried | {target}
    names = [name for name in table.names if name not in set_aside]
    X, wordy, lines = _read_numbers(table, names, roles)

    textual = {names[at]: at for at in np.flatnonzero(wordy)}
    coded = [*sorted(set_aside), *textual]
    codes, cells = table.coded(coded)
    text = dict(zip(coded, codes.T))
    for name, at in textual.items():
        if name not in roles.categorical:
            _refuse_strays(table, name, X[:, at], text[name], cells, lines)
    wordy_kept = [name for name in roles.keep if _has_words(text[name], cells, roles)]
    undeclared = [name for name in (*wordy_kept, *textual) if name not in (*roles.categorical, roles.time)]
    found = [name for name in undeclared if casting.is_identifier(text[name])]
    roles = roles.overridden(identifiers=found)

    categories = {}
    for name in textual.keys() - set(found):
        X[:, textual[name]], categories[name] = _categorise(text[name], cells, roles)
    columns = Columns(tuple(names), {name: categories[name] for name in textual if categories.get(name)})
    if dropped := [textual[name] for name in found if name in textual]:
        kept = np.delete(np.arange(len(names)), dropped)
        X, columns = X[:, kept], columns.only(kept)
    if not columns.names:
        raise DataError(f"{table.name} has no features: every column is the label, an identifier or carried")

    labels = find_classes(text[target], cells, roles, f"{table.name}, column {target!r}")
    group_column, groups = casting.find_groups(roles, text, cells, table.name)
    periods = _periods(table, roles.time, text[roles.time], cells, lines) if roles.time else None
    rows = np.flatnonzero(labels.y >= 0)
    weights = read_weights(table, roles.weight, rows) if roles.weight else None
    data = Dataset(X, labels.y, columns, labels.classes, groups, periods, weights=weights)
    if len(rows) < len(X):
        blank = listing(lines[labels.y < 0].tolist())
        log.warning(f"{table.name}: nothing is learned from rows without a label: {table.row_word} {blank}")
        data = data.rows(rows)
    data = replace(data, groups_continue=roles.group_by is None and _labels_change_within_groups(data))
    _summarise(table.name, data, roles, group_column)
    table = replace(table, roles=roles)
    return Labelled(table, data, rows, lines, groups, periods, group_column, labels.positive_is_clear)


def _read_numbers(table: Table, names: list[str], roles: Roles) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The columns as numbers, which of them are text after all, and each row's line."""
    places = table.places(names)

    def read_block(block: Block) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        values, words = block.numbers(places, roles)
        return values, words.max(axis=0, initial=False), block.lines

    values, wordy, lines = zip(*table.map(read_block))
    if not sum(map(len, lines)):
        raise DataError(f"{table.name} has a header but no rows")
    declared = np.isin(places, table.places(roles.categorical))
    return np.concatenate(values), np.vstack([*wordy, declared]).max(axis=0), np.concatenate(lines)


def _refuse_strays(
    table: Table, name: str, values: np.ndarray, codes: np.ndarray, cells: list[str], lines: np.ndarray
) -> None:
    """A column of measurements never turns into categories or an identifier in silence."""
    unread = np.isnan(values)
    missing = missing_spellings(table.roles.na, among_numbers=True)
    words = [at for at in np.unique(codes[unread]) if cells[at].strip().casefold() not in missing]
    stray = unread & np.isin(codes, words)
    other_mark = all(_IN_ANOTHER_STYLE.fullmatch(cells[at].strip()) for at in words)
    mostly_numbers = stray.sum() <= (~unread).sum() or len(np.unique(values[~unread])) > max(len(words), 10)
    amounts = casting.is_identifier(codes) and all(_WITH_A_UNIT.fullmatch(cells[at].strip()) for at in words)
    if stray.any() and (other_mark or mostly_numbers or amounts):
        row = stray.argmax()
        advice = "check --decimal" if other_mark else "pass it to --na if it means missing"
        raise DataError(
            f"{table.where(lines[row], name)}: {cells[codes[row]][:60]!r} is not a number; mend it, {advice}, "
            "or name the column with --categorical or --keep"
        )


def _has_words(codes: np.ndarray, cells: list[str], roles: Roles) -> bool:
    some = pa.array([cells[at] for at in thinned(codes, 1000)])
    return bool(parse(some, roles.decimal, roles.na).words.any())


def _categorise(codes: np.ndarray, cells: list[str], roles: Roles) -> tuple[np.ndarray, tuple[str, ...]]:
    used, which = np.unique(codes, return_inverse=True)
    spelt, missing = [tidy(cells[at]) for at in used], missing_spellings(roles.na)
    categories = sorted({cell for cell in spelt if cell.casefold() not in missing})
    place = {category: at for at, category in enumerate(categories)}
    return np.array([place.get(cell, np.nan) for cell in spelt])[which], tuple(categories)


def _periods(table: Table, name: str, codes: np.ndarray, cells: list[str], lines: np.ndarray) -> np.ndarray:
    used, first, which = np.unique(codes, return_index=True, return_inverse=True)
    for at, row in zip(used, first):
        if cells[at].strip().casefold() in missing_spellings(()):
            raise DataError(f"{table.where(lines[row], name)}: no time is given; fill it in or remove the row")
    return order_periods([cells[at] for at in used], f"{table.name}, column {name!r}")[which]


def _labels_change_within_groups(data: Dataset) -> bool:
    if data.groups is None:
        return False
    return len(np.unique(data.groups * len(data.classes) + data.y)) > len(np.unique(data.groups))


def _summarise(where: str, data: Dataset, roles: Roles, group_column: str | None) -> None:
    classes = listing([f"{name} {count:,}" for name, count in zip(data.classes, data.class_counts)])
    log.info(f"{where}: {len(data.y):,} rows, {len(data.columns.names):,} features; {roles.target}: {classes}")
    if roles.identifiers:
        grouping = "" if group_column is None else f"; the groups are those of {group_column!r}"
        log.info(f"identifiers, carried and never features: {listing([*map(repr, roles.identifiers)])}{grouping}")
    casting.hint_at_roles(data.columns.names, where)
