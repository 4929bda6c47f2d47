"""Years, quarters and dates, put in order of time."""

import re
import warnings
from collections.abc import Sequence

import numpy as np

from fsclf.errors import DataError
from fsclf.tables.cells.numbers import is_plain

_YEAR, _MONTH = r"(?:19|20)\d\d", r"(?:0?[1-9]|1[0-2])"
_DAY_AND_MONTH = re.compile(r"(\d{1,2})[./-](\d{1,2})[./-]\d{2,4}\b.*")


def order_periods(cells: Sequence[str], where: str) -> np.ndarray:
    """Each cell's place in time, from 0. Spellings of the same moment get the same place."""
    cells = [re.sub(r"(?i)^FY ?", "", cell.strip()) for cell in cells]
    if all(re.fullmatch(rf"{_YEAR}\.{_MONTH}", cell) for cell in cells):
        cells = [cell.replace(".", "-") for cell in cells]
    cells = [re.sub(rf"^({_MONTH})[./-]({_YEAR})$", r"\2-\1", cell) for cell in cells]
    if all(map(is_plain, cells)):
        return _ranks(np.array([float(cell) for cell in cells]))
    cells = [re.sub(r"(?i)^(Q[1-4])\W?(\d{4})$", r"\2\1", cell) for cell in cells]
    cells = [re.sub(r"(?i)^(\d{4})\W?Q([1-4])$", r"\1Q\2", cell) for cell in cells]
    pairs = [found for cell in cells if (found := _DAY_AND_MONTH.fullmatch(cell))]
    day_first = [first for first in (True, False) if all(int(found[2 if first else 1]) <= 12 for found in pairs)]
    readings = [_ranks(_dates(cells, first, where)) for first in (day_first if pairs else [False])]
    if not readings or not np.array_equal(readings[0], readings[-1]):
        raise DataError(
            f"{where}: in dates like {pairs[0][0]!r}, day and month are ambiguous; write them as 2018-03-01"
        )
    return readings[0]


def _dates(cells: list[str], day_first: bool, where: str) -> np.ndarray:
    import pandas as pd

    if day_first:
        cells = [re.sub(r"^(\d{1,2})[./-](\d{1,2})[./-]", r"\2/\1/", cell) for cell in cells]
    with warnings.catch_warnings(action="ignore"):  # pandas remarks on the spellings that it accepts
        dates = pd.to_datetime(cells, format="mixed", errors="coerce", utc=True)
    if (unread := dates.isna() | (dates.year < 1000)).any():
        raise DataError(f"{where}: {cells[unread.argmax()]!r} is not a time; write 2018, 2018Q1 or 2018-03-01")
    return dates.asi8


def _ranks(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]
