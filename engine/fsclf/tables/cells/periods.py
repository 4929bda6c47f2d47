"""A column of years, quarters or dates: as days, and in order of time.

Each function takes a column's distinct cells. A date order, such as `dmy`, says how to read a cell like `03/04/2019`.
"""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from fsclf.errors import DataError
from fsclf.runtime.silence import ignoring_warnings
from fsclf.tables.cells.dates import ORDERS, meanings
from fsclf.tables.cells.numbers import is_plain, missing_spellings

SAMPLED_CELLS = 200
SPREAD_OF_DAYS = 20  # dates that fall on any day of the month spread at least this far


def are_dates(cells: Sequence[str], na: Sequence[str] = ()) -> bool:
    """Whether a sample of the cells are all dates. Of plain numbers, only those like 20180301 or 201803 count."""
    missing = missing_spellings(na, among_numbers=True)
    sample = [cell.strip() for cell in cells[:SAMPLED_CELLS] if cell.strip().casefold() not in missing]
    if all(map(is_plain, sample)) and not _are_compact(sample):
        return False
    return all(map(meanings, sample)) and bool(_fitting_orders([meanings(cell) for cell in sample]))


def date_order(cells: Sequence[str], where: str, na: Sequence[str] = ()) -> str:
    """The order that these dates are written in, for a model to remember. Empty if every cell speaks for itself."""
    missing = missing_spellings(na, among_numbers=True)
    dates = [cell for cell in cells if cell.strip().casefold() not in missing]
    if _iso_days(dates) is not None:
        return ""
    return _settle_order(dates, [_meanings_or_error(cell, where) for cell in dates], where)


def to_days(cells: Sequence[str], where: str, order: str = "", na: Sequence[str] = ()) -> np.ndarray:
    """Days since 1970, and NaN for a missing cell. Without an `order`, the cells themselves have to show it."""
    missing = missing_spellings(na, among_numbers=True)
    present = np.array([cell.strip().casefold() not in missing for cell in cells], bool)
    days = np.full(len(cells), np.nan)
    days[present] = _days([cell for cell, there in zip(cells, present) if there], where, order)
    return days


def order_periods(cells: Sequence[str], where: str) -> np.ndarray:
    """Each cell's place in time, from 0. Spellings of the same moment get the same place."""
    cells = [re.sub(r"(?i)^FY ?", "", cell.strip()) for cell in cells]
    if all(map(is_plain, cells)) and not _numbers_spell_dates(cells):
        return _ranks(np.array([float(cell) for cell in cells]))
    return _ranks(_days(cells, where, order=""))


def _days(dates: list[str], where: str, order: str) -> np.ndarray:
    if (days := _iso_days(dates)) is not None:
        return days
    readings = [_meanings_or_error(cell, where) for cell in dates]
    order = order or _settle_order(dates, readings, where) or ORDERS[0]
    for cell, reading in zip(dates, readings):
        if order not in reading:
            fields = ", ".join({"y": "year", "m": "month", "d": "day"}[letter] for letter in order)
            raise DataError(f"{where}: {cell[:60]!r} is not {fields}, as in training; write it as 2018-03-01")
    return np.array([reading[order] for reading in readings])


def _iso_days(dates: list[str]) -> np.ndarray | None:
    """The quick way, for a column that is all in ISO's spelling, which may hold a million different moments."""
    try:
        moments = pa.array(dates, pa.string()).cast(pa.timestamp("us"))
    except pa.ArrowInvalid:
        return None
    return moments.cast(pa.int64()).to_numpy() / (24 * 60 * 60 * 1e6)


def _meanings_or_error(cell: str, where: str) -> dict[str, float]:
    if reading := meanings(cell):
        return reading
    if re.search(r"[A-Za-z]{3}", cell) and re.search(r"\d{4}", cell):  # such as Thu, 01 Mar 2018
        import pandas as pd

        with ignoring_warnings():  # pandas remarks on the spellings that it accepts
            moment = pd.to_datetime(cell, errors="coerce", utc=True)
        if not pd.isna(moment):
            return dict.fromkeys(ORDERS, moment.timestamp() / (24 * 60 * 60))
    raise DataError(f"{where}: {cell[:60]!r} is not a time; write 2018, 2018Q1 or 2018-03-01")


def _settle_order(dates: list[str], readings: list[dict[str, float]], where: str) -> str:
    """The one order that fits. Of several, the only one with usual days of the month, or any if they sort alike."""
    doubtful = [at for at, reading in enumerate(readings) if len(reading) < len(ORDERS)]
    if not doubtful:
        return ""
    orders = _fitting_orders(readings)
    if orders and orders[0] == "ym":  # 201101 is a month, and never 1 November 2020
        return "ym"
    days = {order: np.array([reading[order] for reading in readings]) for order in orders}
    orders = [order for order in orders if _have_usual_days(days[order][doubtful])] or orders
    if orders and all(np.array_equal(_ranks(days[order]), _ranks(days[orders[0]])) for order in orders):
        return min(orders, key=lambda order: order == "ymd")  # a short year is more often written last
    raise DataError(
        f"{where}: in dates like {dates[doubtful[0]]!r}, the order of day, month and year is ambiguous; "
        "write them as 2018-03-01"
    )


def _fitting_orders(readings: list[dict[str, float]]) -> list[str]:
    return [order for order in ORDERS if all(order in reading for reading in readings)]


def _have_usual_days(days: np.ndarray) -> bool:
    """Whether dates are all the first of a month, or all the last, or fall anywhere in it. Misread years do not."""
    dates = np.floor(days).astype("datetime64[D]")
    into_month = (dates - dates.astype("datetime64[M]")).astype(int)
    are_month_ends = (dates + np.timedelta64(1, "D")).astype("datetime64[M]") > dates.astype("datetime64[M]")
    return bool(not into_month.any() or are_month_ends.all() or np.ptp(into_month) >= SPREAD_OF_DAYS)


def _numbers_spell_dates(numbers: list[str]) -> bool:
    """Whether numbers such as 2018.10 or 30042016 are dates, which do not sort as numbers do."""
    if all(re.fullmatch(r"(19|20)\d{4}", number) for number in numbers):  # a year and then a month, or a week
        return False
    have_points = all(re.fullmatch(r"\d+\.\d+", number) for number in numbers)
    return (have_points or _are_compact(numbers)) and bool(_fitting_orders([meanings(cell) for cell in numbers]))


def _are_compact(numbers: list[str]) -> bool:
    """Whether numbers are as long as dates without separators. A spreadsheet's day numbers have only five digits."""
    return any(re.fullmatch(r"\d{6,8}(\.0)?", number) for number in numbers)


def _ranks(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]
