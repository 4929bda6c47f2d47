"""What is only suspicious. Nothing here stops a run or changes a role."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from fsclf.runtime.chunks import thinned
from fsclf.tables.dataset import Dataset
from fsclf.tables.examination.genes import WIDE_FEATURES
from fsclf.tables.findings import Finding

SAMPLED_ROWS, COUNTED_ROWS = 100, 5_000  # of each class
COMMON, RARE = 0.2, 0.005  # shares of a class
LEAST_ROWS, LEAST_OTHERS = 20, 200
USUAL_CLASS = 0.4  # the least share of the rows in a class that the others are compared with
MOST_FINDINGS = 5
LAST_SHARE, LEAST_EXPECTED = 0.02, 10  # short periods are joined until they hold these rows, and these of a class
FAR_OFF, BEYOND_CHANCE = 2, 3.5  # a factor, and standard errors
YEARS = 1950, 2100

# The kind of finding, its columns, what happens in words, and the rows on each side that it happens to.
Event = tuple[str, list[str], str, np.ndarray, np.ndarray]

_PERIOD_NAME = re.compile(r"(?i)(fiscal.?|f)?year|date|period|quarter|month")


def accidents_of_collection(data: Dataset, trusted: set[str]) -> list[Finding]:
    """Things that happen to many rows on one side of the commonest class, and next to never on the other.

    A column that is otherwise blank or constant may be filled in, or one column may equal another.
    """
    counts = data.class_counts
    if counts.max() < max(LEAST_OTHERS, USUAL_CLASS * len(data.y)) or data.X.shape[1] > WIDE_FEATURES:
        return []
    usual = counts.argmax()
    rare, common = (data.X[thinned(np.flatnonzero(rows), COUNTED_ROWS)] for rows in (data.y != usual, data.y == usual))
    rare_name = f"class {data.classes[1 - usual]!r}" if len(counts) == 2 else "the rarer classes"
    common_name = f"class {data.classes[usual]!r}"
    sides = [(rare, common, rare_name, common_name)]
    if len(counts) == 2:
        sides.append((common, rare, common_name, rare_name))

    findings, reported = [], set(trusted)
    for own, others, own_name, others_name in sides:
        for kind, columns, event, hits, other_hits in chain(_filled_in(own, others, data), _equal(own, others, data)):
            is_common = hits.mean() >= COMMON and hits.sum() >= LEAST_ROWS
            is_lacking = other_hits.mean() <= RARE and hits.mean() * len(others) >= COMMON * LEAST_OTHERS
            if is_common and is_lacking and reported.isdisjoint(columns):
                message = (
                    f"{columns[0]!r} {event} in {hits.mean():.0%} of the rows of {own_name} and in "
                    f"{other_hits.mean():.1%} of {others_name}; if new rows will not show that, pass it to --drop"
                )
                findings.append(Finding.warning(kind, columns, message))
                reported.add(columns[0])
    return findings[:MOST_FINDINGS]


def last_period_far_off(data: Dataset, time: str) -> list[Finding]:
    """The latest loans have had little time to go bad, so their rate is often far below the others'."""
    if data.periods is None or len(data.classes) != 2:
        return []
    least_rows = max(LAST_SHARE * len(data.y), LEAST_EXPECTED * len(data.y) / max(data.class_counts.min(), 1))
    rows_from = np.cumsum(np.bincount(data.periods)[::-1])[::-1]
    is_last = data.periods >= np.flatnonzero(rows_from >= least_rows).max(initial=0)
    if is_last.mean() > 0.5:
        return []
    rate, usual = data.y[is_last].mean(), data.y[~is_last].mean()
    error = np.sqrt(data.y.var() * (1 / is_last.sum() + 1 / (~is_last).sum()))
    odds, usual_odds = rate * (1 - usual), usual * (1 - rate)
    if abs(rate - usual) < BEYOND_CHANCE * error or max(odds, usual_odds) < FAR_OFF * min(odds, usual_odds):
        return []
    message = (
        f"the last period of {time!r} is far off the others: {rate:.1%} of its rows are {data.classes[1]!r}, against "
        f"{usual:.1%} before; if its outcomes are not all known yet, remove those rows or set --base-rate"
    )
    return [Finding.warning("last_period", [time], message)]


def periods_among_features(data: Dataset, trusted: set[str]) -> list[Finding]:
    """A feature that is named like a period and holds years or dates, or counts the rows of each group."""
    findings = []
    for at, name in enumerate(data.columns.names[:WIDE_FEATURES]):
        if name in trusted or not (
            _PERIOD_NAME.fullmatch(name) or (name.lower() == "time" and data.groups is not None)
        ):
            continue
        are_years = YEARS[0] <= np.fmin.reduce(data.X[:, at]) <= np.fmax.reduce(data.X[:, at]) <= YEARS[1]
        if are_years or name in data.columns.dates or data.groups is not None:
            message = f"{name!r} is used as a feature; if it is the period, pass it to --time, and else to --use"
            findings.append(Finding.warning("period_as_feature", [name], message))
    return findings


def _filled_in(own: np.ndarray, others: np.ndarray, data: Dataset) -> Iterator[Event]:
    """For each column, the rows that are not blank and lack the others' usual value, such as 0 or `none`."""
    for at, name in enumerate(data.columns.names):
        values, counts = np.unique(thinned(others[:, at], SAMPLED_ROWS), return_counts=True)
        usual = values[counts.argmax()]
        if np.isnan(usual) and not data.columns.levels[at]:
            usual = 0
        hits, other_hits = ((rows[:, at] != usual) & ~np.isnan(rows[:, at]) for rows in (own, others))
        yield "one_sided", [name], "is neither blank nor at its usual value", hits, other_hits


def _equal(own: np.ndarray, others: np.ndarray, data: Dataset) -> Iterator[Event]:
    """For the pairs of numeric columns that a sample makes suspect, the rows in which they are equal and not 0."""

    def shares(rows: np.ndarray) -> np.ndarray:
        sample = thinned(rows, SAMPLED_ROWS)
        filled = np.where((sample == 0) | (data.columns.levels > 0), np.nan, sample)
        return (filled[:, :, None] == filled[:, None, :]).mean(axis=0)

    names = data.columns.names
    for first, second in np.argwhere(np.triu((shares(own) >= COMMON / 2) & (shares(others) <= 6 * RARE), 1)):
        hits, other_hits = ((rows[:, first] == rows[:, second]) & (rows[:, first] != 0) for rows in (own, others))
        yield "equal_columns", [names[second], names[first]], f"equals {names[first]!r}", hits, other_hits
