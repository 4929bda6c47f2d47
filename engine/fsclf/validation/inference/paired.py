"""Whether one contender is ahead of another on the same rows."""

from typing import NamedTuple

import numpy as np
from scipy import special

from fsclf.validation.inference.clusters import Clusters
from fsclf.validation.inference.uncertainty import NORMAL_QUANTILE, Uncertainty
from fsclf.validation.metrics.estimate import Estimate
from fsclf.validation.run import Run

FEWEST_FOR_DELONG = 20  # rows of each class; with fewer, its normal approximation raises false alarms


class Comparison(NamedTuple):
    difference: float
    interval: list[float] | None
    statistic: float
    p: float


def compare(metric: str, first: Estimate, second: Estimate, run: Run, uncertainty: Uncertainty) -> Comparison:
    """Test the first figure minus the second: by DeLong's or McNemar's test where they apply, and else by Student's."""
    difference = first.minus(second)
    spread = uncertainty.spread(difference)
    if spread is None:
        return Comparison(difference.value, None, np.nan, np.nan)
    statistic = difference.value / spread.standard_error if spread.standard_error else 0.0
    p = 2 * special.stdtr(spread.degrees_of_freedom, -abs(statistic))
    margin = spread.quantile * spread.standard_error

    if uncertainty.rows_are_independent:
        if metric == "accuracy":
            statistic, p = mcnemar(np.rint(difference.influence * run.rows + difference.value))
        elif metric == "roc_auc" and len(run.classes) == 2 and run.rows_by_class.min() >= FEWEST_FOR_DELONG:
            error = Clusters(run).variance(difference.influence) ** 0.5
            if error > 1e-12:
                statistic, margin = difference.value / error, NORMAL_QUANTILE * error
                p = 2 * special.ndtr(-abs(statistic))
    interval = np.clip([difference.value - margin, difference.value + margin], *difference.bounds)
    return Comparison(difference.value, interval.tolist(), float(statistic), float(p))


def mcnemar(wins: np.ndarray) -> tuple[float, float]:
    """The chi-squared statistic and the exact p-value, from 1 for each row won, -1 for each lost and 0 for a tie."""
    won, lost = np.count_nonzero(wins > 0), np.count_nonzero(wins < 0)
    if won == lost:
        return 0.0, 1.0
    return (won - lost) ** 2 / (won + lost), min(1.0, 2 * float(special.bdtr(min(won, lost), won + lost, 0.5)))


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's adjustment of p-values for how many tests were made. Undefined ones stay so, and do not count."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return adjusted
