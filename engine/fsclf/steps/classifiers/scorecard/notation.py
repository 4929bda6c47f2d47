"""How a points table writes its bins, and reading them back after a person has edited it.

A bin is one or more members, parted by `|`: an interval such as `[5, 10)`, a special code, a category, or `(blank)`.
"""

import csv
import io
import re
from collections.abc import Iterable

import numpy as np

from fsclf.errors import DataError, listing, nearest
from fsclf.fitted.scorecard import Binning
from fsclf.runtime.formulas import as_text
from fsclf.runtime.progress import log
from fsclf.tables.cells.labels import label_key
from fsclf.tables.cells.numbers import is_plain
from fsclf.tables.cells.periods import to_days
from fsclf.tables.dataset import Columns
from fsclf.tables.reading import read

BLANK = "(blank)"
INTERVAL = re.compile(r"[\[(]([^,]+),([^,]+)\)")


def bin_names(binning: Binning, feature: str, columns: Columns) -> list[str]:
    ends = ["-inf", *(_edge_text(edge, feature, columns) for edge in ([] if binning.edges is None else binning.edges))]
    intervals = [f"{'(' if low == '-inf' else '['}{low}, {high})" for low, high in zip(ends, [*ends[1:], "inf"])]
    slots = [*intervals[: binning.intervals], *map(_quoted, _named_slots(feature, columns))]
    return [" | ".join(slots[at] for at in np.flatnonzero(binning.bins == each)) for each in range(binning.count)]


def _edge_text(value: float, feature: str, columns: Columns) -> str:
    """A number in full, or the date that it stands for."""
    if feature in columns.dates and not columns.dates_before:
        return str(np.datetime64(round(value * 24 * 60 * 60), "s")).removesuffix("T00:00:00")
    return repr(float(value)).removesuffix(".0")


def read_binnings(path: str, columns: Columns) -> dict[int, Binning]:
    """The bins of each feature that a points table lists. Only its columns `feature` and `bin` are read."""
    table = read(path)
    features, bins = table.text([table.require(name, "scorecard:bins") for name in ("feature", "bin")]).values()
    places = _places(columns.names)
    members: dict[int, list[list[str]]] = {}
    for typed, cell in zip(features.to_pylist(), bins.to_pylist()):
        if (feature := places.get(typed, places.get(label_key(typed)))) is None:
            raise DataError(f"{table.name} lists {typed!r}, which is not a feature; {nearest(typed, columns.names)}")
        lines = csv.reader(io.StringIO(cell, newline=""), delimiter="|", skipinitialspace=True)
        members.setdefault(feature, []).append([member.strip() for line in lines for member in line])
    if not members:
        raise DataError(f"{table.name} lists no bins")
    return {at: _binning(listed, columns.names[at], columns, table.name) for at, listed in members.items()}


def comes_from_a_card(path: str) -> bool:
    """Whether a points table was written by `inspect`, and not typed afresh."""
    return read(path).find("woe") is not None


def _binning(bins: list[list[str]], feature: str, columns: Columns, path: str) -> Binning:
    """A special code, category or blank that is not listed gets a bin of its own."""
    where, is_numeric = f"{path}, feature {feature!r}", feature not in columns.categories
    named = _named_slots(feature, columns)
    places = _places(named)
    bin_of_named: dict[int, int] = {}
    intervals, absent = [], []
    for number, members in enumerate(bins):
        for member in members:
            if (slot := places.get(member, places.get(label_key(member)))) is not None:
                if bin_of_named.setdefault(slot, number) != number:
                    raise DataError(f"{where}: {member!r} is in two bins")
            elif not is_numeric:
                absent.append(member)
            elif ends := INTERVAL.fullmatch(member):
                intervals.append((*(_end(end.strip(), feature, columns, where) for end in ends.groups()), number))
            else:
                raise DataError(
                    f"{where}: {member!r} is not an interval such as [5, 10); if it is a code, pass it to --special"
                )
    if absent:
        log.warning(f"{where}: the training rows do not have {listing(list(map(repr, absent)))}")

    intervals.sort()
    numbers = [number for _, _, number in intervals]
    if len(set(numbers)) < len(numbers):
        raise DataError(f"{where}: a bin holds two intervals; write them as one")
    numbers += [bin_of_named.get(slot, len(bins) + slot) for slot in range(len(named))]
    renumbered = {number: at for at, number in enumerate(dict.fromkeys(numbers))}
    edges = _edges(intervals, where) if is_numeric else None
    return Binning(edges, np.array([renumbered[number] for number in numbers]))


def _edges(intervals: list[tuple[float, ...]], where: str) -> np.ndarray:
    lows, highs = [interval[0] for interval in intervals], [interval[1] for interval in intervals]
    for reached, start in zip([-np.inf, *highs], [*lows, np.inf]):
        if reached != start:
            raise DataError(
                f"{where}: the intervals {'leave a gap' if reached < start else 'overlap'} between "
                f"{min(reached, start):g} and {max(reached, start):g}; each must start where the last one ends"
            )
    return np.array(lows[1:])


def _end(text: str, feature: str, columns: Columns, where: str) -> float:
    if text.lstrip("+-").lower() == "inf":
        return float(text)
    if feature in columns.dates and not columns.dates_before:
        return float(to_days([text], where)[0])
    if not is_plain(text):
        raise DataError(f"{where}: an interval ends in {text!r}, which is not a number")
    return float(text)


def _named_slots(feature: str, columns: Columns) -> list[str]:
    """The slots after the intervals."""
    return [*columns.categories.get(feature, ()), *columns.specials.get(feature, ()), BLANK]


def _places(names: Iterable[str]) -> dict[str, int]:
    """The position of each name, under its own spelling and those that a spreadsheet may give it."""
    exact = {name: at for at, name in enumerate(names)}
    return {label_key(spelt): at for name, at in exact.items() for spelt in (name, as_text(name))} | exact


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if re.search(r'[|"\r\n]', name) else name
