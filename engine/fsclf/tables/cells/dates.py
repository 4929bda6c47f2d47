"""The spellings of one date, and what each may mean.

A cell such as `2018-03-01` or `Dec-2011` has one meaning. One such as `03/04/19` has a meaning for each order of year,
month and day, and only the rest of its column can tell which is meant.
"""

import re
from datetime import date

ORDERS = ("ym", "my", "ymd", "dmy", "mdy")
LAST_SHORT_YEAR = 49  # `49` is 2049 and `50` is 1950, as in a spreadsheet

_EPOCH = date(1970, 1, 1).toordinal()
_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTHS = {name[:length]: number for number, name in enumerate(_MONTH_NAMES, 1) for length in (3, 4, 9)}

_YEAR = r"(?P<y>[12]\d{3})"
_ANY_YEAR = r"'?(?P<y>[12]\d{3}|\d\d)"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_NAME = r"(?P<m>[a-z]{3,9})\.?"
_GAP = r"[-/., ]*"
_UNAMBIGUOUS = [
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR}[-/.](?P<m>\d\d?)(?:[-/.]{_DAY})?",  # 2018-03-01, 2018.3
        rf"{_YEAR}(?:\.0)?",
        rf"(?P<m>\d\d?)[-/.]{_YEAR}",  # 03/2018
        rf"{_YEAR}{_GAP}m(?P<m>\d\d?)",  # Stata's 2010m1
        rf"{_NAME}{_GAP}{_ANY_YEAR}",  # Dec-11, December 2011
        rf"{_DAY}{_GAP}{_NAME}{_GAP}{_ANY_YEAR}",  # 1 Mar 2018, SAS's 01MAR18
        rf"{_NAME}{_GAP}{_DAY}[-/., ]+{_ANY_YEAR}",  # March 1, 2018
        rf"{_YEAR}{_GAP}{_NAME}(?:{_GAP}{_DAY})?",  # 2018-Mar-01
        rf"{_YEAR}{_GAP}(?P<unit>[qhw])(?P<number>\d\d?)",  # 2018Q1, 2018H2, 2018-W05
        rf"(?P<unit>[qh])(?P<number>\d){_GAP}{_ANY_YEAR}",  # Q1 2018
    )
]
_THREE_NUMBERS = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d\d?|\d{4})")
_DIGITS = re.compile(r"(\d{5,8})(?:\.0)?")
_CLOCK = re.compile(
    r"[ t:]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt|(?P<sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?$"
)


def meanings(cell: str) -> dict[str, float]:
    """The days since 1970 that a cell stands for, under each order that makes it a date. A period gives its start."""
    text = cell.strip().lower().removeprefix("fy").lstrip()
    time_of_day = 0.0
    if clock := _CLOCK.search(text):
        text, time_of_day = text[: clock.start()], _share_of_a_day(clock)
    days = {order: _day_number(fields) for order, fields in _fields_by_order(text).items()}
    return {order: day + time_of_day for order, day in days.items() if day is not None}


def _fields_by_order(text: str) -> dict[str, dict[str, str]]:
    for pattern in _UNAMBIGUOUS:
        if found := pattern.fullmatch(text):
            return dict.fromkeys(ORDERS, found.groupdict())
    if found := _THREE_NUMBERS.fullmatch(text):
        return {order: dict(zip(order, found.group(1, 3, 4))) for order in ("ymd", "dmy", "mdy")}
    if found := _DIGITS.fullmatch(text):
        return _cut_digits(found[1])
    return {}


def _cut_digits(digits: str) -> dict[str, dict[str, str]]:
    """The fields of a date without separators. A spreadsheet may have taken it for a number and dropped its zero."""
    digits = digits.zfill(8 if len(digits) > 6 else 6)
    readings = {
        "ymd": (digits[:-4], digits[-4:-2], digits[-2:]),
        "dmy": (digits[:2], digits[2:4], digits[4:]),
        "mdy": (digits[:2], digits[2:4], digits[4:]),
        **({"ym": (digits[:4], digits[4:]), "my": (digits[:2], digits[2:])} if len(digits) == 6 else {}),
    }
    named = {order: dict(zip(order, parts)) for order, parts in readings.items()}
    return {order: fields for order, fields in named.items() if re.fullmatch(r"(19|20)?\d\d", fields["y"])}


def _day_number(fields: dict[str, str]) -> int | None:
    """Days since 1970, or None if the calendar has no such date."""
    year, month, day = int(fields["y"]), fields.get("m") or "1", fields.get("d") or "1"
    if len(fields["y"]) == 1 or len(day) > 2:
        return None
    if len(fields["y"]) == 2:
        year += 2000 if year <= LAST_SHORT_YEAR else 1900
    try:
        if fields.get("unit") == "w":
            start = date.fromisocalendar(year, int(fields["number"]), 1)
        elif "unit" in fields:
            months = 3 if fields["unit"] == "q" else 6
            start = date(year, 1 + months * (int(fields["number"]) - 1), 1)
        else:
            start = date(year, _MONTHS.get(month) or int(month), int(day))
    except ValueError:
        return None
    return start.toordinal() - _EPOCH


def _share_of_a_day(clock: re.Match[str]) -> float:
    """The time of day in UTC, as a share of a day."""
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] == "pm" else 0)
    minutes = 60 * hour + int(clock["minute"]) + float(clock["second"] or 0) / 60
    if clock["sign"]:
        offset = 60 * int(clock["zone_hours"]) + int(clock["zone_minutes"] or 0)
        minutes -= offset if clock["sign"] == "+" else -offset
    return minutes / (24 * 60)
