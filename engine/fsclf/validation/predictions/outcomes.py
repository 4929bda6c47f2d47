"""Reading the columns `actual`, `predicted` and `p_*`, under the user's choice of positive and negative labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fsclf.errors import DataError, UsageError, listing, nearest
from fsclf.tables.cells.labels import find_classes, label_key, match_classes
from fsclf.tables.cells.numbers import MISSING
from fsclf.tables.roles import Roles
from fsclf.tables.table import Block, Table


class Sides(NamedTuple):
    """The labels given as `--positive` and `--negative`."""

    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()


class Outcomes(NamedTuple):
    classes: tuple[str, ...]  # the positive one last
    actual: np.ndarray  # -1 where the label is blank or left out
    predicted: np.ndarray
    probabilities: np.ndarray | None


class Coded(NamedTuple):
    """A column of text, as positions in the list of its distinct cells."""

    name: str
    codes: np.ndarray
    cells: list[str]


def read_outcomes(table: Table, actual: Coded, predicted: Coded, sides: Sides) -> Outcomes:
    columns = _probability_columns(table, predicted.name)
    probabilities = read_numbers(table, columns, most=1) if columns else None
    if columns:
        classes = tuple(name[2:] for name in columns)
    else:
        both = np.append(actual.codes, predicted.codes + len(actual.cells))
        classes = find_classes(both, actual.cells + predicted.cells, table.roles, table.name).classes
    sides = Sides(*(_as_merged(labels, classes) for labels in sides))
    if sides.negative or len(sides.positive) > 1:
        return _as_two_sides(table, classes, actual, predicted, probabilities, sides)
    if sides.positive:
        _require_labels(table, sides.positive, classes)
        order = np.argsort(match_classes(classes, sides.positive), kind="stable")
        classes = tuple(classes[at] for at in order)
        probabilities = None if probabilities is None else probabilities[:, order]
    return Outcomes(classes, _classes_of(table, actual, classes), _classes_of(table, predicted, classes), probabilities)


def read_numbers(table: Table, names: list[str], most: float) -> np.ndarray:
    """Columns that fsclf writes, each of numbers from 0 to `most`."""
    places = table.places(names)

    def parse(block: Block) -> np.ndarray:
        """These columns have no thousands, so a comma is a decimal mark, whatever the carried columns hold."""
        values, words = block.numbers(places, Roles())
        if words.any():
            values[words] = block.numbers(places, Roles(decimal=",")).values[words]
        return values

    values = np.vstack(list(table.map(parse)))
    usable = (values >= 0) & (values <= most)
    if not usable.all():
        row, at = np.argwhere(~usable)[0]
        raise DataError(f"{table.where(table.lines()[row], names[at])}: a number from 0 to {most:,} is needed")
    return values


def _probability_columns(table: Table, predicted: str) -> list[str]:
    """The `p_` columns. One that stands before `predicted`, while others follow it, is merely carried."""
    names = [name for name in table.names if name[:2].lower() in ("p_", "p ")]
    after = set(table.names[table.names.index(predicted) :])
    names = [name for name in names if name in after] or names
    if len(names) == 1:
        raise DataError(f"{table.name} has only {names[0]!r}; a p_ column is needed for every class")
    return names


def _classes_of(table: Table, column: Coded, classes: tuple[str, ...]) -> np.ndarray:
    """Each row's class, or -1 where its cell is blank."""
    found = match_classes(column.cells, classes)
    blanks = MISSING | set(map(label_key, table.roles.na))
    for at in np.flatnonzero(found < 0):
        if label_key(cell := column.cells[at]) not in blanks:
            where = table.where(table.lines()[np.argmax(column.codes == at)], column.name)
            raise DataError(
                f"{where}: {cell[:60]!r} is none of the model's classes ({listing(classes)}); "
                "to leave such rows out, name the labels that count with --positive and --negative"
            )
    return found[column.codes]


def _as_merged(labels: tuple[str, ...], classes: tuple[str, ...]) -> tuple[str, ...]:
    """The class that training made of these labels, if it did, so that the same options serve `evaluate`."""
    merged = (" or ".join(labels),)
    return merged if labels and match_classes(merged, classes)[0] >= 0 else labels


def _as_two_sides(
    table: Table,
    classes: tuple[str, ...],
    actual: Coded,
    predicted: Coded,
    probabilities: np.ndarray | None,
    sides: Sides,
) -> Outcomes:
    """Merge the classes into two. Rows of other labels are left out, and a call of another class counts as negative."""
    named = (*sides.positive, *sides.negative)
    _require_labels(table, named, (*classes, *actual.cells))
    for label, at in zip(sides.positive, match_classes(sides.positive, sides.negative)):
        if at >= 0:
            raise UsageError(f"{label!r} cannot be both --positive and --negative")
    others = tuple(name for name, at in zip(classes, match_classes(classes, named)) if at < 0)
    negative, positive = sides.negative or others, sides.positive or others

    def side_of(labels: Sequence[str]) -> np.ndarray:
        return np.select([match_classes(labels, positive) >= 0, match_classes(labels, negative) >= 0], [1, 0], -1)

    side_of_class = side_of(classes)
    if not {0, 1} <= set(side_of_class):
        raise DataError(f"{table.name}: --positive and --negative each need one of its classes ({listing(classes)})")
    if probabilities is not None:
        probabilities = probabilities @ (side_of_class[:, None] == [0, 1])
        probabilities[~probabilities.any(axis=1)] = 0.5  # the model was sure of a class that is on neither side
        probabilities /= probabilities.sum(axis=1, keepdims=True)
    calls = _classes_of(table, predicted, classes)
    names = (" or ".join(negative), " or ".join(positive))
    merged_calls = np.where(calls < 0, -1, side_of_class[calls] == 1)
    return Outcomes(names, side_of(actual.cells)[actual.codes], merged_calls, probabilities)


def _require_labels(table: Table, labels: tuple[str, ...], known: tuple[str, ...]) -> None:
    for label, at in zip(labels, match_classes(labels, known)):
        if at < 0:
            raise DataError(f"{table.name} has no class {label!r}; {nearest(label, dict.fromkeys(known))}")
