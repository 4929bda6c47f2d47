"""Reading predictions back, as a run per data set and contender."""

from dataclasses import dataclass

import numpy as np

from fsclf.errors import DataError, listing, nearest
from fsclf.runtime.progress import log
from fsclf.tables.casting import find_groups
from fsclf.tables.cells.labels import find_classes, label_key, match_classes
from fsclf.tables.cells.numbers import MISSING, is_plain
from fsclf.tables.roles import Roles, identifiers_among
from fsclf.tables.table import Block, Table
from fsclf.validation.scoring import Run, members


@dataclass(frozen=True)
class Entry:
    dataset: str
    recipe: str | None
    run: Run
    periods: dict[str, Run]  # the run by period, where the table has a time


def read_entries(table: Table, by: str | None) -> list[Entry]:
    if table.find("actual") is None and table.find("predicted"):
        raise DataError(f"{table.name} has no column 'actual': the scored table had no label to compare with")
    actual, predicted = (table.require(name, "evaluation (`predict` writes it)") for name in ("actual", "predicted"))
    recipe, time = table.find("recipe"), table.roles.time and table.find(table.roles.time)
    by = by and table.require(by, "--by")
    roles = table.roles.overridden(
        group_by=table.roles.named_group and table.require(table.roles.named_group, "--group-by"),
        identifiers=[] if table.find("row") else identifiers_among(table.names)[:1],
    )
    wanted = dict.fromkeys([actual, predicted, recipe, time, by, roles.named_group, *roles.identifiers])
    names = [name for name in wanted if name is not None]
    codes, cells = table.coded(names)
    text, lines = dict(zip(names, codes.T)), table.lines()
    if not len(lines):
        raise DataError(f"{table.name} has a header but no rows")

    chances = _probability_columns(table, predicted)
    classes = tuple(name[2:] for name in chances) or _classes_of_labels(table, text[actual], text[predicted], cells)
    truth, calls = (_as_classes(table, name, text[name], cells, classes, lines) for name in (actual, predicted))
    probabilities = _numbers(table, chances, 1) if chances else np.full((len(lines), len(classes)), np.nan)
    row, repeat, fold = (_counter(table, name, len(lines)) for name in ("row", "repeat", "fold"))
    groups = find_groups(roles, text, cells, table.name)[1]
    everything = Run(classes, truth, calls, probabilities, row, row if groups is None else groups, repeat, fold)

    known = np.flatnonzero((truth >= 0) & (calls >= 0))
    if not len(known):
        raise DataError(f"{table.name} has no row with a label to compare with")
    if len(known) < len(lines):
        log.warning(f"{table.name}: {len(lines) - len(known):,} rows without a label are not counted")

    def parts(rows: np.ndarray, name: str | None, ordered: bool = True) -> dict[str, np.ndarray]:
        if not name:
            return {"": rows}
        found = {cells[text[name][rows[at[0]]]]: rows[at] for at in members(text[name][rows])}
        return dict(sorted(found.items(), key=lambda item: _natural(item[0]) if ordered else (item[1][0], "")))

    return [
        Entry(
            f"{by} {value}" if by else table.name,
            contender or None,
            everything.only(rows),
            {period: everything.only(some) for period, some in parts(rows, time).items()}
            if time and time != by
            else {},
        )
        for value, dataset in parts(known, by).items()
        for contender, rows in parts(dataset, recipe, ordered=False).items()
    ]


def _probability_columns(table: Table, predicted: str) -> list[str]:
    """The `p_` columns, the positive one last. A carried column stands before `predicted`."""
    names = [name for name in table.names if name[:2].lower() in ("p_", "p ")]
    after = set(table.names[table.names.index(predicted) :])
    names = [name for name in names if name in after] or names
    if len(names) == 1:
        raise DataError(f"{table.name} has only {names[0]!r}; a p_ column is needed for every class")
    if (positive := table.roles.positive) and names:
        if match_classes([positive], [name[2:] for name in names])[0] < 0:
            raise DataError(f"{table.name} has no class {positive!r}; {nearest(positive, (n[2:] for n in names))}")
        names.sort(key=lambda name: label_key(name[2:]) == label_key(positive))
    return names


def _classes_of_labels(table: Table, actual: np.ndarray, predicted: np.ndarray, cells: list[str]) -> tuple[str, ...]:
    return find_classes(np.append(actual, predicted), cells, table.roles, table.name).classes


def _as_classes(
    table: Table, name: str, codes: np.ndarray, cells: list[str], classes: tuple[str, ...], lines: np.ndarray
) -> np.ndarray:
    used = np.flatnonzero(np.bincount(codes))
    lookup = np.full(len(cells), -1)
    lookup[used] = match_classes([cells[at] for at in used], classes)
    for at in used[lookup[used] < 0]:
        if label_key(cells[at]) not in MISSING:
            where = table.where(lines[np.argmax(codes == at)], name)
            raise DataError(f"{where}: {cells[at][:60]!r} is none of the model's classes ({listing(classes)})")
    return lookup[codes]


def _numbers(table: Table, names: list[str], most: float) -> np.ndarray:
    def parse(block: Block) -> np.ndarray:
        """These columns have no thousands, so a comma is a decimal mark, whatever the carried columns hold."""
        values, words = block.numbers(table.places(names), Roles())
        if words.any():
            values[words] = block.numbers(table.places(names), Roles(decimal=",")).values[words]
        return values

    values = np.vstack(list(table.map(parse)))
    if (bad := ~((values >= 0) & (values <= most))).any():
        row, at = np.argwhere(bad)[0]
        raise DataError(f"{table.where(table.lines()[row], names[at])}: a number from 0 to {most:,} is needed")
    return values


def _counter(table: Table, name: str, rows: int) -> np.ndarray:
    """A column of `crossval`, renumbered from 0. Without it, rows are all different and are in one fold."""
    if found := table.find(name):
        return np.unique(_numbers(table, [found], 2**53)[:, 0], return_inverse=True)[1]
    return np.arange(rows) if name == "row" else np.zeros(rows, int)


def _natural(value: str) -> tuple[float, str]:
    return (float(value), "") if is_plain(value) else (np.inf, value)
