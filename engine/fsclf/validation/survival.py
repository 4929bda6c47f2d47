"""Predictions against time to an event: Harrell's concordance, Kaplan-Meier curves and the log-rank test."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from fsclf.runtime.chunks import thinned
from fsclf.tables.cohorts.kaplan_meier import kaplan_meier
from fsclf.validation.comparing import Test
from fsclf.validation.curves import MOST_POINTS
from fsclf.validation.inference.uncertainty import Uncertainty
from fsclf.validation.metrics.estimate import Estimate
from fsclf.validation.metrics.ranking import strata
from fsclf.validation.predictions.reading import Entry
from fsclf.validation.results import Result, defined
from fsclf.validation.run import Run


def add_survival(result: Result, entry: Entry) -> list[Test]:
    """Add the concordance and the curves to an entry's result, and return its log-rank test."""
    run = _followed(entry.scored)
    if not len(run.actual):
        return []
    estimate = concordance(run)
    result["concordance"] = None if estimate is None else estimate.value
    result["intervals"]["concordance"] = None if estimate is None else Uncertainty(run).interval(estimate)
    once = run.only(run.repeat == run.repeat.min())  # a curve counts each row once
    result["survival"] = {
        name: _curve(once.only(once.predicted == label), entry.horizon)
        for label, name in enumerate(entry.scored.classes)
        if (once.predicted == label).any()
    }
    statistic, p = map(defined, log_rank(once))
    return [
        Test(
            test="log_rank", dataset=entry.dataset, metric="survival", recipes=[entry.recipe], statistic=statistic, p=p
        )
    ]


def concordance(run: Run) -> Estimate | None:
    """Of the pairs in which one row's event is known to come first, the share in which that row has the higher risk.

    Ties in risk count half. Pairs are taken within a fold and a batch, as for the ROC AUC.
    """
    if run.probabilities is None:
        return None
    pairs, net_wins = np.zeros((2, len(run.actual)))
    for rows, _ in strata(run):
        pairs[rows], net_wins[rows] = _pairs_of_each_row(run.only(rows))
    total = (run.weights * pairs).sum()
    if total == 0:
        return None
    somers_d = (run.weights * net_wins).sum() / total
    influence = run.weights * (net_wins - somers_d * pairs) / total
    return Estimate(float(1 + somers_d) / 2, influence, 0.5 / run.rows_by_class[1])


def log_rank(run: Run) -> tuple[float, float]:
    """Chi-squared and p for the curves of the two predicted classes.

    Under groups, weights or cross-validation the statistic is the textbook one, and p allows for them.
    """
    assert run.follow_up is not None
    weights = run.weights / run.weights.mean()
    everyone = kaplan_meier(run.follow_up, run.actual, weights)
    flagged = kaplan_meier(run.follow_up, run.actual, weights * run.predicted)
    share, hazard = flagged.at_risk / everyone.at_risk, everyone.events / everyone.at_risk
    excess = float((flagged.events - everyone.events * share).sum())
    for_ties = (everyone.at_risk - everyone.events) / np.maximum(everyone.at_risk - 1, 1)
    variance = float((everyone.events * share * (1 - share) * for_ties).sum())
    if variance < 1e-12:
        return np.nan, np.nan
    chi_squared, uncertainty = excess**2 / variance, Uncertainty(run)
    if uncertainty.rows_are_independent:
        return chi_squared, float(special.chdtrc(1, chi_squared))

    # Each row's part in the excess is its score residual (Lin and Wei).
    end = np.searchsorted(everyone.times, run.follow_up)
    expected = run.predicted * np.cumsum(hazard)[end] - np.cumsum(share * hazard)[end]
    residuals = weights * (run.actual * (run.predicted - share[end]) - expected)
    spread = uncertainty.spread(Estimate(excess, residuals - excess * weights / weights.sum(), resolution=1))
    if spread is None:
        return chi_squared, np.nan
    error = max(spread.standard_error, variance**0.5)
    return chi_squared, float(2 * special.stdtr(spread.degrees_of_freedom, -abs(excess) / error))


def _followed(scored: Run) -> Run:
    """The rows with a known follow-up, labelled by whether it ended in the event.

    The weights of the metrics make up for the rows that were lost early. Here those rows count themselves.
    """
    assert scored.follow_up is not None and scored.event is not None and scored.own_weights is not None
    run = scored.only(~np.isnan(scored.follow_up + scored.event) & (scored.own_weights > 0))
    assert run.event is not None and run.own_weights is not None
    classes = ("no event", "the event")
    return replace(run, classes=classes, actual=run.event.astype(np.intp), weights=run.own_weights)


def _curve(run: Run, horizon: float | None) -> dict[str, Any]:
    assert run.follow_up is not None
    curve = kaplan_meier(run.follow_up, run.actual, run.weights)
    steps = np.flatnonzero(curve.events)
    shown = np.union1d(thinned(steps, MOST_POINTS), [*steps[-1:], len(curve.times) - 1])
    return {
        "n": run.rows,
        "events": int(run.actual.sum()),
        "at_horizon": None if horizon is None else float(curve.after(horizon)),
        "times": curve.times[shown].tolist(),
        "survival": curve.survival[shown].tolist(),
        "at_risk": curve.at_risk[shown].tolist(),
    }


def _pairs_of_each_row(run: Run) -> tuple[np.ndarray, np.ndarray]:
    """The weight of the rows that each row can be compared with, and of those ranked rightly less those wrongly."""
    assert run.follow_up is not None
    risk = np.unique(run.risk, return_inverse=True)[1]
    # A row that was lost at the time of another's event outlasted it.
    time = 2 * np.unique(run.follow_up, return_inverse=True)[1] + 1 - run.actual
    time = np.unique(time, return_inverse=True)[1]
    against_earlier = _against_earlier(time, risk, run.weights * run.actual)
    against_later = _against_earlier(time.max() - time, risk.max() - risk, run.weights)
    pairs, net_wins = against_earlier + run.actual * against_later
    return pairs, net_wins


def _against_earlier(time: np.ndarray, risk: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row, the weight of the rows of an earlier time, and of those with a higher risk less a lower one.

    Times and risks are ranks. Each pair of different times is counted at the highest bit in which they differ, so
    that a few sorts take the place of comparing all pairs.
    """
    counts = np.zeros((2, len(time)))
    width = risk.max() + 1
    for bit in range(int(time.max()).bit_length()):
        start = (time >> (bit + 1)) * width
        order = np.argsort(start + risk)
        keys, is_later = (start + risk)[order], ((time >> bit) & 1).astype(bool)[order]
        before = np.append(0, np.cumsum(weights[order] * ~is_later))
        later = order[is_later]
        marks = (start[later], keys[is_later], keys[is_later] + 1, start[later] + width)
        first, lower, not_higher, last = (before[np.searchsorted(keys, mark)] for mark in marks)
        counts[:, later] += [last - first, (last - not_higher) - (lower - first)]
    return counts
