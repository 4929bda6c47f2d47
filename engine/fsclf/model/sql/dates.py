"""Dates in SQL: a column of a date type, or text in one of the usual shapes, as days since 1970."""

import re

from fsclf.model.sql.dialect import Dialect
from fsclf.model.sql.query import case, listed_case
from fsclf.tables.cells.dates import LAST_SHORT_YEAR

# In a shape, y, m and d are the digits of the year, the month and the day, and b is a letter of the month's name.
PLAIN_SHAPES = ("yyyy/mm/dd", "yyyy-mm", "bbb-yyyy", "bbb yyyy", "bbb-yy", "dd-bbb-yyyy", "yyyy")
SHAPES_BY_ORDER = {
    "ymd": ("yyyymmdd", "yyyymmdd.0"),
    "ym": ("yyyymm", "yyyymm.0"),
    "dmy": ("dd/mm/yyyy", "d/mm/yyyy", "dd/m/yyyy", "d/m/yyyy", "dd.mm.yyyy", "dd-mm-yyyy"),
    "mdy": ("mm/dd/yyyy", "m/dd/yyyy", "mm/d/yyyy", "m/d/yyyy", "mm-dd-yyyy"),
}
MONTH_NAMES = "janfebmaraprmayjunjulaugsepoctnovdec"
MONTH_NUMBERS = "01 02 03 04 05 06 07 08 09 10 11 12"  # each starts where its name does


def days(dialect: Dialect, cell: str, order: str, column: str) -> str:
    branches = [(f"{cell} LIKE '____-__-__%'", dialect.call("UPPER", cell))]
    for shape in (*SHAPES_BY_ORDER.get(order, ()), *PLAIN_SHAPES):
        year, month, day = (_field(dialect, cell, shape, letters) for letters in ("y", "mb", "d"))
        pattern = dialect.string(re.sub("[ymbd]", "_", shape))
        branches.append((f"{cell} LIKE {pattern}", dialect.joined(year, "'-'", month, "'-'", day)))
    failure = dialect.failure(f"{column} as a date such as 2018-03-01", cell)
    return f"COALESCE({dialect.to_days(listed_case(branches))}, {failure})"


def _field(dialect: Dialect, cell: str, shape: str, letters: str) -> str:
    """The year, month or day of a cell of this shape, as ISO writes it."""
    if not (found := re.search(f"[{letters}]+", shape)):
        return "'01'"
    text = dialect.call("SUBSTRING", cell, str(found.start() + 1), str(len(found[0])))
    match found[0]:
        case "bbb":
            start = dialect.call("STR_POSITION", dialect.string(MONTH_NAMES), text)
            return dialect.call("SUBSTRING", dialect.string(MONTH_NUMBERS), start, "2")
        case "yy":
            return dialect.joined(case([(f"{text} <= '{LAST_SHORT_YEAR}'", "'20'")], "'19'"), text)
        case "m" | "d":
            return dialect.joined("'0'", text)
    return text
