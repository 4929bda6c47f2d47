"""Whether probabilities come true: the observed rate against the expected one, by band of score and by period."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from fsclf.validation.curves import Scores
from fsclf.validation.inference.paired import holm
from fsclf.validation.inference.uncertainty import NORMAL_QUANTILE, Uncertainty, wilson
from fsclf.validation.metrics.estimate import weighted_mean
from fsclf.validation.predictions.reading import Entry
from fsclf.validation.results import defined, periods
from fsclf.validation.run import Run

LEVEL = 0.05


def calibration(entry: Entry) -> list[dict[str, Any]]:
    """A row for all the rows, for each band and for each period. Each of the three kinds is one family of tests."""
    run = replace(entry.run, period=None)  # the question is about these periods, not about others
    bands = Scores("", run.actual == 1, run.risk, run.weights).bands()
    kinds = {
        "all": {"all rows": np.arange(len(run.actual))},
        "band": {f"{run.risk[rows].min():.4f} to {run.risk[rows].max():.4f}": rows for rows in bands},
        "period": periods(entry.run, entry.period_names),
    }
    table = []
    for kind, parts in kinds.items():
        tests = [{"by": kind, "part": name, **_binomial_test(run.only(rows))} for name, rows in parts.items()]
        for test, p_holm in zip(tests, holm(np.array([test["p"] for test in tests], dtype=float))):
            table.append(test | {"p_holm": defined(p_holm), "fails": bool(p_holm < LEVEL)})
    return table


def _binomial_test(run: Run) -> dict[str, Any]:
    """An exact test on the number of independent rows that the run is worth, as Korn and Graubard propose."""
    observed = weighted_mean(run.actual, run.weights, run.rows)
    expected = float(np.average(run.risk, weights=run.weights))
    figures = {"rows": run.rows, "expected": expected, "observed": observed.value}
    gap = weighted_mean(1 + run.actual - run.risk, run.weights, run.rows, highest=2)
    spread = Uncertainty(replace(run, actual=np.zeros_like(run.actual))).spread(replace(gap, resolution=0))
    if spread is None or run.rows < 2:
        return figures | {"observed_low": None, "observed_high": None, "p": None}

    trials = run.weights.sum() ** 2 / np.square(np.bincount(run.row, run.weights)).sum()
    if 0 < observed.value < 1 and spread.standard_error:
        trials = min(trials, observed.value * (1 - observed.value) / spread.standard_error**2)
    trials *= (NORMAL_QUANTILE / spread.quantile) ** 2
    bads, goods = observed.value * trials, (1 - observed.value) * trials
    at_least = special.betainc(bads, goods + 1, expected) if bads else 1
    at_most = special.betainc(goods, bads + 1, 1 - expected) if goods else 1
    low, high = np.clip(wilson(observed.value, trials, NORMAL_QUANTILE), 0, 1).tolist()
    return figures | {"observed_low": low, "observed_high": high, "p": float(min(1, 2 * min(at_least, at_most)))}
