"""Columns of dates: as features, and as the periods of `--time`."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from fsclf.errors import DataError
from fsclf.runtime.chunks import thinned
from fsclf.tables.cells.dates import meanings
from fsclf.tables.cells.numbers import is_plain, missing_spellings
from fsclf.tables.cells.periods import are_dates, date_order, order_periods, to_days
from fsclf.tables.columns.text import Text
from fsclf.tables.dataset import Columns, Dataset, is_number
from fsclf.tables.table import Table

EARLIEST, LATEST = 1900_01_01, 2100_12_31  # of dates that are written as numbers
FIRST_ROWS, SAMPLED_CELLS = 20, 200
MOSTLY = 0.9


def compact_date_columns(X: np.ndarray) -> list[int]:
    """The columns in which every number is a date such as 20180301."""
    first_rows = X[:FIRST_ROWS]
    candidates = np.flatnonzero(~((first_rows < EARLIEST) | (first_rows > LATEST)).any(axis=0))
    return [at for at in candidates.tolist() if _are_compact_dates(X[:, at])]


def are_mostly_dates(text: Text) -> bool:
    """Whether a column of text holds dates. A few other cells, such as `never` or 0000-00-00, may stand among them."""
    sample = [cell.strip() for cell in thinned(text.cells, SAMPLED_CELLS) if cell.strip()]
    with_digits = [cell for cell in sample if any(map(str.isdigit, cell))]
    if len(with_digits) < len(sample) / 2 or all(map(is_plain, with_digits)):
        return False
    dates = [cell for cell in with_digits if meanings(cell)]
    return len(dates) >= MOSTLY * len(with_digits) and are_dates(dates)


def order_of_dates(text: Text, where: str, na: Sequence[str]) -> str:
    """The date order of those cells that are dates."""
    with suppress(DataError):
        return date_order(text.cells, where, na)
    return date_order([cell for cell in text.cells if meanings(cell)], where, na)


def days_of(text: Text, order: str, na: Sequence[str] = ()) -> np.ndarray:
    """Each row's days since 1970, read as in training. NaN where a cell is no date, or could be more than one."""
    with suppress(DataError):
        if order or not date_order(text.cells, "", na):
            return to_days(text.cells, "", order, na)[text.codes]
    missing = missing_spellings(na)
    days = [np.nan if cell.strip().casefold() in missing else _day_of(cell, order) for cell in text.cells]
    return np.array(days)[text.codes]


def read_periods(table: Table, name: str, text: Text, lines: np.ndarray) -> np.ndarray:
    """Each row's place in time, from 0."""
    missing = missing_spellings(())
    is_blank = np.array([cell.strip().casefold() in missing for cell in text.cells])[text.codes]
    if is_blank.any():
        raise DataError(
            f"{table.where(lines[is_blank.argmax()], name)}: no time is given; fill it in or remove the row"
        )
    return order_periods(text.cells, f"{table.name}, column {name!r}")[text.codes]


def measured_back(data: Dataset, time: str, periods: Text) -> Dataset:
    """The dates as days before each row's period, since later rows would otherwise hold dates that none learned.

    Periods such as 1, 2 and 3 are on no calendar, and leave the dates as they are.
    """
    if not data.columns.dates:
        return data
    try:
        order = date_order(periods.cells, time)
    except DataError:
        return data
    days_before(days_of(periods, order), data.X, data.columns)
    return replace(data, columns=replace(data.columns, dates_before=time, period_order=order))


def days_before(periods: np.ndarray, X: np.ndarray, columns: Columns) -> None:
    """Turn the dates in X into the days from each to its row's period, in place."""
    for at in map(columns.names.index, columns.dates):
        np.subtract(periods, X[:, at], out=X[:, at], where=is_number(X[:, at]))


def _day_of(cell: str, order: str) -> float:
    readings = meanings(cell)
    if order:
        return readings.get(order, np.nan)
    days = set(readings.values())
    return days.pop() if len(days) == 1 else np.nan


def _are_compact_dates(values: np.ndarray) -> bool:
    known = values[~np.isnan(values)]
    if not len(known) or known.min() < EARLIEST or known.max() > LATEST or (known % 1).any():
        return False
    return all("ymd" in meanings(f"{number:.0f}") for number in np.unique(known))
