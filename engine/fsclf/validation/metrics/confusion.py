"""The metrics of the confusion matrix.

Each is a function of four totals of every class: its hits, its rows, the rows that were called it, and all rows.
Its derivatives by those totals give every prediction's influence.
"""

from collections.abc import Iterator

import numpy as np

from fsclf.learning.metrics import ratio
from fsclf.validation.metrics.estimate import Estimate
from fsclf.validation.run import Run

HITS, ACTUAL, CALLED, ALL = np.eye(4)
NUMERATOR_AND_DENOMINATOR = {
    "precision": (HITS, CALLED),
    "recall": (HITS, ACTUAL),
    "specificity": (ALL - ACTUAL - CALLED + HITS, ALL - ACTUAL),
    "f1": (2 * HITS, ACTUAL + CALLED),
}
NEGLIGIBLE = 1e-12  # as a share of all rows; sums of weights that should cancel leave this much


def against_the_rest(confusion: np.ndarray) -> dict[str, np.ndarray]:
    """The figures of each class against the rest, with NaN where one is undefined."""
    return {name: _class_ratios(name, _totals(confusion))[0] for name in NUMERATOR_AND_DENOMINATOR}


def estimates(run: Run) -> Iterator[tuple[str, Estimate]]:
    """The metrics that are defined. Those of one class are the positive one's, or else means over the classes."""
    totals = _totals(run.confusion)
    occurs = ACTUAL @ totals > 0
    cell = run.actual * len(run.classes) + run.predicted
    for name in NUMERATOR_AND_DENOMINATOR:
        values, derivatives = _class_ratios(name, totals)
        counted = ~np.isnan(values)
        if len(run.classes) == 2:
            counted[0] = False
        elif name == "precision":  # a class that occurs and is never predicted counts against the mean
            counted |= occurs
        if counted.any():
            yield name, _estimate(run, cell, *_mean_over(counted, values, derivatives))
    if occurs.sum() > 1:
        yield "balanced_accuracy", _estimate(run, cell, *_mean_over(occurs, *_class_ratios("recall", totals)))
        if np.count_nonzero(CALLED @ totals) > 1:
            yield "mcc", _estimate(run, cell, *_matthews(totals), lowest=-1)


def _totals(confusion: np.ndarray) -> np.ndarray:
    everything = np.full(len(confusion), confusion.sum())
    return np.array([np.diag(confusion), confusion.sum(axis=1), confusion.sum(axis=0), everything])


def _class_ratios(name: str, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A figure of each class, and its derivatives by the four totals of that class."""
    numerator, denominator = NUMERATOR_AND_DENOMINATOR[name]
    below = denominator @ totals
    below[below < NEGLIGIBLE * (ALL @ totals)] = 0
    values = np.clip(ratio(numerator @ totals, below), 0, 1)
    return values, ratio(numerator[:, None] - values * denominator[:, None], below)


def _mean_over(counted: np.ndarray, values: np.ndarray, derivatives: np.ndarray) -> tuple[float, np.ndarray]:
    return np.nan_to_num(values[counted]).mean(), np.nan_to_num(derivatives) * counted / counted.sum()


def _matthews(totals: np.ndarray) -> tuple[float, np.ndarray]:
    """The correlation of the actual and the predicted classes, in Gorodkin's form for any number of them."""
    total = totals[-1, 0]
    hits, actual, called, _ = totals / total
    actual_variance, called_variance = 1 - actual @ actual, 1 - called @ called
    spread = np.sqrt(actual_variance * called_variance)
    value = (hits.sum() - actual @ called) / spread
    by_hits = np.full(len(hits), 1 / spread)
    by_actual = value * actual / actual_variance - called / spread
    by_called = value * called / called_variance - actual / spread
    by_all = -(by_hits * hits + by_actual * actual + by_called * called)  # scaling all the totals changes nothing
    return np.clip(value, -1, 1), np.array([by_hits, by_actual, by_called, by_all]) / total


def _estimate(run: Run, cell: np.ndarray, value: float, derivatives: np.ndarray, lowest: float = 0) -> Estimate:
    by_hits, by_actual, by_called, by_all = derivatives
    by_cell = np.diag(by_hits) + by_actual[:, None] + by_called + by_all.sum()
    if_right = np.diag(by_cell)
    if_wrong = (by_cell.sum(axis=1) - if_right) / (len(by_cell) - 1)
    row_weights = np.nan_to_num(ratio(run.confusion.sum(axis=1), run.rows_by_class))
    steps = row_weights * np.abs(if_right - if_wrong)  # what one more error in each class would change
    influence = run.weights * by_cell.ravel()[cell]
    return Estimate(float(value), influence, float(np.linalg.norm(steps)), (lowest, 1), classes=steps > NEGLIGIBLE)
