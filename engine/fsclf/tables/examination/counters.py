"""Counters: whole numbers that number the rows. In a table that was once sorted by class, one predicts the label."""

from math import lgamma, log

import numpy as np

from fsclf.runtime.chunks import thinned
from fsclf.tables.dataset import Dataset
from fsclf.tables.findings import Finding

LEAST_SURPRISE = 12  # minus the logarithm of the chance that a measurement would look like this
FIRST_ROWS = 200
MOST_RESTARTS, LEAST_RUN = 10, 30
MOST_COUNTERS = 3  # if there are more, and they are most of the features, the table holds ranks


def whole_number_columns(data: Dataset) -> np.ndarray:
    """The numeric features whose known values are whole, to judge by a sample of the rows."""
    candidates = np.flatnonzero(~(np.floor(data.X[0]) < data.X[0]) & (data.columns.levels == 0))
    sample = thinned(data.X, FIRST_ROWS).take(candidates, axis=1)
    whole = candidates[~(np.floor(sample) < sample).any(axis=0)]
    if data.columns.dates:
        return np.array([at for at in whole if data.columns.names[at] not in data.columns.dates], int)
    return whole


def find_counters(data: Dataset, candidates: np.ndarray, distinct_rows: np.ndarray) -> list[Finding]:
    """The counters among some columns of whole numbers. A copied row repeats its number, so copies are left out."""
    needed = LEAST_SURPRISE + log(data.X.shape[1])
    first_rows = np.sort(data.X[np.ix_(distinct_rows[:FIRST_ROWS], candidates)], axis=0)
    seldom_repeat = (np.diff(first_rows, axis=0) > 0).sum(axis=0) >= min(len(first_rows) / 2, LEAST_RUN - 1)
    names = []
    for at in candidates[seldom_repeat]:
        if _could_count(data.X[distinct_rows[: 10 * FIRST_ROWS], at]):
            values = data.X[distinct_rows, at]
            if _counts_in_runs(values) or _surprise(values) > needed:
                names.append(data.columns.names[at])
    if len(names) > max(MOST_COUNTERS, data.X.shape[1] / 2):
        return []
    advice = "so it is an identifier and not a feature; if it is a measurement, pass it to --use"
    return [Finding.warning("counter", [name], f"{name!r} numbers the rows, {advice}") for name in names]


def _could_count(first_values: np.ndarray) -> bool:
    """A quick sieve: the values go up by one, or have no ties."""
    return bool((np.diff(first_values) == 1).mean() > 0.9 or np.diff(np.sort(first_values)).all())


def _counts_in_runs(values: np.ndarray) -> bool:
    """Whether the values go up by one and now and then start again, as in tables that were stacked."""
    runs = 1 + int((np.diff(values) != 1).sum())
    return runs <= MOST_RESTARTS and len(values) >= LEAST_RUN * runs


def _surprise(values: np.ndarray) -> float:
    """How unlike a measurement it is for the values to be in order, or to lie so close together without a tie."""
    values = values[~np.isnan(values)] if np.isnan(values).mean() < 0.1 else values[:0]
    gaps = np.diff(np.sort(values))
    if not len(gaps) or not gaps.all() or (gaps % 1).any() or gaps.max() > 2**53:
        return 0.0
    count, steps = len(values), np.diff(values)
    if (steps > 0).all() or (steps < 0).all():
        return lgamma(count + 1)
    places = count * float(np.median(gaps)) / float(np.gcd.reduce(gaps.astype(np.int64)))
    return -float(np.log1p(-np.arange(count) / places).sum())  # the birthday problem
