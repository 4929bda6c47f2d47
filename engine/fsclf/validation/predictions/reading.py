"""Reading a table of predictions, as an entry for each data set and contender."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fsclf.errors import DataError, nearest
from fsclf.runtime.formulas import as_typed
from fsclf.runtime.progress import log
from fsclf.tables.casting import number_groups
from fsclf.tables.cells.labels import label_key
from fsclf.tables.cells.numbers import MISSING, is_plain
from fsclf.tables.cells.periods import order_periods
from fsclf.tables.formats.decimals import find_decimal_mark
from fsclf.tables.roles import ONE_BATCH, identifiers_among
from fsclf.tables.table import Table, TextBlock
from fsclf.tables.weights import read_weights
from fsclf.validation.inference.uncertainty import Uncertainty
from fsclf.validation.predictions.outcomes import Coded, Sides, read_numbers, read_outcomes
from fsclf.validation.run import Run, members, merged_periods

MOST_SEGMENTS = 100
MOST_CODES, BANDS = 20, 5  # more numbers than the first are measurements, such as ages, and are put in so many bands


@dataclass(frozen=True)
class Entry:
    """One contender on one data set."""

    dataset: str
    recipe: str | None
    scored: Run  # every prediction, with a label or without
    period_names: tuple[str, ...] = ()
    segment_names: tuple[str, ...] = ()
    identifiers: pa.Array | None = None  # of the predictions, if the table has a column of them
    horizon: float | None = None  # under a follow-up, the time within which an event makes a row positive
    is_one_batch: bool = False  # whether the rows were standardised together before they were scored

    @cached_property
    def run(self) -> Run:
        return self.scored.labelled

    @cached_property
    def uncertainty(self) -> Uncertainty:
        return Uncertainty(self.run)


def read_entries(table: Table, by: str | None, sides: Sides, fairness: str | None) -> list[Entry]:
    """The entries by data set, and within one in the order of the table."""
    table = replace(table, header=[as_typed(name) for name in table.header])
    if table.find("actual") is None and table.find("predicted"):
        raise DataError(f"{table.name} has no column 'actual': the scored table had no label to compare with")
    roles = table.roles
    text, identifiers = _read_text(
        table,
        actual=table.require("actual", "evaluation (`predict` writes it)"),
        predicted=table.require("predicted", "evaluation (`predict` writes it)"),
        recipe=table.find("recipe"),
        by=by and table.require(by, "--by"),
        group=roles.named_group and table.require(roles.named_group, "--group-by"),
        time=roles.time and table.find(roles.time),
        batch=roles.named_batch and table.require(roles.named_batch, "--batch"),
        fairness=fairness and _require_carried(table, fairness),
    )
    classes, actual, predicted, probabilities = read_outcomes(table, text["actual"], text["predicted"], sides)
    actual = np.where(predicted < 0, -1, actual)
    labelled = np.flatnonzero(actual >= 0)
    weights = _weights(table, roles.weight, labelled, len(actual))
    if not weights[labelled].any():
        raise DataError(f"{table.name} has no row with a label, and a weight above 0, to compare with")
    if len(labelled) < len(actual) and not roles.follow_up:
        log.warning(f"{table.name}: {len(actual) - len(labelled):,} rows without a label are not counted")

    period, period_names = _periods(text["time"]) if "time" in text else (None, ())
    segment, segment_names = _segments(table, text["fairness"]) if "fairness" in text else (None, ())
    everything = Run(
        classes,
        actual,
        predicted,
        probabilities,
        weights,
        **_counters(table, len(actual)),
        group=_numbered(text["group"]) if "group" in text else _groups_of_identifiers(table, identifiers),
        period=period,
        batch=_numbered(text["batch"]) if "batch" in text else None,
        segment=segment,
        **_follow_up(table),
    )
    horizon = float(roles.within) if roles.within and is_plain(roles.within) else None
    is_one_batch = roles.batch == ONE_BATCH
    entries = []
    datasets = _parts(np.flatnonzero(predicted >= 0), text.get("by"))
    for value in sorted(datasets, key=_natural_order):
        name = f"{text['by'].name} {value}" if by else table.name
        for recipe, rows in _parts(datasets[value], text.get("recipe")).items():
            rows = rows[np.lexsort((everything.row[rows], everything.repeat[rows]))]
            run, own = everything.only(rows), None if identifiers is None else identifiers.take(rows)
            entries.append(Entry(name, recipe or None, run, period_names, segment_names, own, horizon, is_one_batch))
    return [entry for entry in entries if len(entry.run.actual)]


def _read_text(table: Table, **columns: str | None) -> tuple[dict[str, Coded], pa.Array | None]:
    """Those of these columns that the table has, under the same keywords, and its first column of identifiers."""
    present = {purpose: name for purpose, name in columns.items() if name is not None}
    identifier = identifiers_among(table.names)[:1]
    cells = table.text(list(dict.fromkeys([*present.values(), *identifier])))
    if not len(cells[present["actual"]]):
        raise DataError(f"{table.name} has a header but no rows")
    coded = {purpose: _coded(name, cells[name]) for purpose, name in present.items()}
    return coded, cells[identifier[0]] if identifier else None


def _coded(name: str, cells: pa.Array) -> Coded:
    encoded = cells.dictionary_encode()
    return Coded(name, encoded.indices.to_numpy(), [as_typed(cell) for cell in encoded.dictionary.to_pylist()])


def _numbered(column: Coded) -> np.ndarray:
    return number_groups(column.codes, column.cells)


def _require_carried(table: Table, name: str) -> str:
    if (found := table.find(name)) is None:
        raise DataError(
            f"{table.name} has no column {name!r} for --fairness; {nearest(name, table.names)} "
            "(`predict` and `crossval` carry a column with --keep)"
        )
    return found


def _weights(table: Table, column: str | None, needed: np.ndarray, rows: int) -> np.ndarray:
    """The weight of every row. One that is not `needed` may have none, and gets 0."""
    if not column:
        return np.ones(rows)
    column = table.require(column, "--weight")
    weights = read_weights(_in_style_of(table, column), column, needed)
    return np.where(weights > 0, weights, 0)


def _in_style_of(table: Table, column: str) -> Table:
    """The table, with the decimal mark that this column of numbers is written in, unless the user has named one."""
    block, commas_are_usual = table.first_block(), table.delimiter == ";"
    cells = block.cells(table.places([column]))
    if table.roles.decimal or not (commas_are_usual or pc.any(pc.match_substring(cells, ",")).as_py()):
        return table
    alone = Table.of_block(table.name, [column], TextBlock(cells, 1, block.lines))
    return table.with_roles(decimal=find_decimal_mark(alone, commas_are_usual))


def _counters(table: Table, rows: int) -> dict[str, Any]:
    """The columns of `crossval`, renumbered from 0. Without them, rows are all different and are in one fold."""
    counters = {"row": np.arange(rows), "repeat": np.zeros(rows, np.intp), "fold": np.zeros(rows, np.intp)}
    for name in counters:
        if found := table.find(name):
            counters[name] = np.unique(read_numbers(table, [found], most=2**53)[:, 0], return_inverse=True)[1]
    return counters


def _groups_of_identifiers(table: Table, identifiers: pa.Array | None) -> np.ndarray | None:
    """Where an identifier repeats, and neither `crossval` nor the user has settled the groups, it names them."""
    if identifiers is None or table.roles.group_by or table.find("row"):
        return None
    return _numbered(_coded("", identifiers)) if 1 < len(identifiers.unique()) < len(identifiers) else None


def _follow_up(table: Table) -> dict[str, Any]:
    """How long each row was followed, and whether that ended in the event. Either may be blank."""
    roles = table.roles
    if not (roles.follow_up and roles.event):
        return {}
    places = table.places([table.require(name, "--follow-up") for name in (roles.follow_up, roles.event)])
    style = _in_style_of(table, table.header[places[0]]).roles
    time, event = np.vstack(list(table.map(lambda block: block.numbers(places, style).values))).T
    is_known = np.isin(event, (0, 1)) & (time >= 0)
    own_weights = _weights(table, roles.own_weight, np.flatnonzero(is_known), len(time))
    return {"follow_up": time, "event": np.where(is_known, event, np.nan), "own_weights": own_weights}


def _periods(column: Coded) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's place in time, and the name of each place. Cells that are not all times are sorted as text."""
    places = np.argsort(sorted(range(len(column.cells)), key=lambda at: _natural_order(column.cells[at])))
    with suppress(DataError):
        places = order_periods(column.cells, column.name)
    first_spelling = np.unique(places, return_index=True)[1]
    return places[column.codes], tuple(column.cells[at] for at in first_spelling)


def _segments(table: Table, column: Coded) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's value, with the spellings of one value merged, and the name of each value."""
    keys = ["" if key in MISSING else key for key in map(label_key, column.cells)]
    names: dict[str, str] = {}
    for key, cell in zip(keys, column.cells):
        names.setdefault(key, cell.strip() if key else "(blank)")
    if sum(map(is_plain, names)) > MOST_CODES:
        keys, names = _in_bands(keys, names, np.bincount(column.codes))
    if len(names) > MOST_SEGMENTS:
        raise DataError(
            f"{table.name}: {column.name!r} has {len(names):,} different values, and --fairness compares up to "
            f"{MOST_SEGMENTS}; put them in bands"
        )
    places = {key: at for at, key in enumerate(sorted(names, key=_natural_order))}
    return np.array([places[key] for key in keys])[column.codes], tuple(names[key] for key in places)


def _in_bands(keys: list[str], names: dict[str, str], rows: np.ndarray) -> tuple[list[str], dict[str, str]]:
    """The keys and names with the numbers in bands of about equally many rows. A band's key is its lowest number."""
    numbers = sorted(filter(is_plain, names), key=float)
    places = {number: at for at, number in enumerate(numbers)}
    place_of_row = np.repeat([places.get(key, -1) for key in keys], rows)
    place_of_row = place_of_row[place_of_row >= 0]
    band_names = {key: name for key, name in names.items() if key not in places}
    band_of: dict[str, str] = {}
    for in_band in members(merged_periods(place_of_row, BANDS)):
        band = numbers[place_of_row[in_band].min() : place_of_row[in_band].max() + 1]
        band_names[band[0]] = " to ".join(dict.fromkeys([names[band[0]], names[band[-1]]]))
        band_of |= dict.fromkeys(band, band[0])
    return [band_of.get(key, key) for key in keys], band_names


def _parts(rows: np.ndarray, column: Coded | None) -> dict[str, np.ndarray]:
    """These rows by the value that they have in a column, in the order in which the values first appear."""
    if column is None:
        return {"": rows}
    return {column.cells[column.codes[rows[at[0]]]]: rows[at] for at in members(column.codes[rows])}


def _natural_order(value: str) -> tuple[float, str]:
    return (float(value), "") if is_plain(value) else (np.inf, value)
