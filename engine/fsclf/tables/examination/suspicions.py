"""What is only suspicious. Nothing here stops a run or changes a role."""

import re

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

_PERIOD_NAME = re.compile(r"(?i)(fiscal.?|f)?year|date|period|quarter|month")


def accidents_of_collection(data: Dataset, trusted: set[str]) -> list[Finding]:
    """Things that happen to many rows outside the commonest class, and next to never in it.

    One column may equal another, or a column that is otherwise blank or 0 may be filled in.
    """
    counts = data.class_counts
    if counts.max() < max(LEAST_OTHERS, USUAL_CLASS * len(data.y)) or data.X.shape[1] > WIDE_FEATURES:
        return []
    usual = counts.argmax()
    own, others = (thinned(np.flatnonzero(rows), COUNTED_ROWS) for rows in (data.y != usual, data.y == usual))
    unusual = f"class {data.classes[1 - usual]!r}" if len(counts) == 2 else "the rarer classes"
    names, X = data.columns.names, data.X
    findings, reported = [], set(trusted)
    for first, second in _suspects(X[thinned(own, SAMPLED_ROWS)], X[thinned(others, SAMPLED_ROWS)], data):
        columns = [names[second]] if first == second else [names[second], names[first]]
        if reported.intersection(columns):
            continue
        hits, other_hits = (_happens(X[rows, first], X[rows, second], first == second) for rows in (own, others))
        if hits.mean() >= COMMON and hits.sum() >= LEAST_ROWS and other_hits.mean() <= RARE:
            event = "is neither blank nor 0" if first == second else f"equals {names[first]!r}"
            message = (
                f"{names[second]!r} {event} in {hits.mean():.0%} of the rows of {unusual} and in "
                f"{other_hits.mean():.1%} of {data.classes[usual]!r}; if new rows will not show that, pass it to --drop"
            )
            findings.append(Finding.warning("one_sided" if first == second else "equal_columns", columns, message))
            reported.add(names[second])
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


def _happens(first: np.ndarray, second: np.ndarray, alone: bool) -> np.ndarray:
    is_filled = (second != 0) & ~np.isnan(second)
    return is_filled if alone else is_filled & (first == second)


def _suspects(own: np.ndarray, others: np.ndarray, data: Dataset) -> list[tuple[int, int]]:
    """Pairs of numeric columns that are equal in many of one sample's rows and few of the other's.

    Zeros do not count, so a column that is paired with itself is one that is filled in.
    """

    def shares(rows: np.ndarray) -> np.ndarray:
        filled = np.where((rows == 0) | (data.columns.levels > 0), np.nan, rows)
        return (filled[:, :, None] == filled[:, None, :]).mean(axis=0)

    is_suspect = np.triu((shares(own) >= COMMON / 2) & (shares(others) <= 6 * RARE))
    return sorted(zip(*np.nonzero(is_suspect)), key=lambda pair: pair[0] != pair[1])
