"""How the decisions and the probabilities fall on each group, such as a sex or an age band."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fsclf.validation.inference.uncertainty import Uncertainty
from fsclf.validation.metrics.estimate import Estimate, weighted_mean
from fsclf.validation.metrics.scoring import estimates
from fsclf.validation.predictions.reading import Entry
from fsclf.validation.run import Run, members

LEAST_SHARE = 0.02  # a smaller group may be all approved by luck, so the others are not measured against it
FIGURES = (
    "approval_rate",
    "approval_ratio",
    "false_positive_rate",
    "false_negative_rate",
    "observed_rate",
    "calibration_gap",
    "roc_auc",
)


class Figure(NamedTuple):
    value: float | None = None
    low: float | None = None
    high: float | None = None


def fairness(entry: Entry, column: str) -> list[dict[str, Any]]:
    """A row for each group. Approvals count all the rows that were scored, as declined ones seldom have a label."""
    scored = entry.scored.only(entry.scored.weights > 0)
    assert scored.segment is not None
    runs = {entry.segment_names[scored.segment[rows[0]]]: scored.only(rows) for rows in members(scored.segment)}
    approvals = {name: _approval_rate(run) for name, run in runs.items()}
    large = [name for name, run in runs.items() if run.weights.sum() >= LEAST_SHARE * scored.weights.sum()]
    highest = max((approvals[name] for name in large or runs), key=lambda figure: figure.value or 0)
    table = []
    for name, run in runs.items():
        labelled = run.labelled
        figures = {"approval_rate": approvals[name], "approval_ratio": _ratio(approvals[name], highest)}
        figures |= _errors(labelled) if len(labelled.actual) else {}
        row: dict[str, Any] = {"column": column, "group": name, "rows": run.rows, "labelled": labelled.rows}
        for figure in FIGURES:
            row |= zip((figure, f"{figure}_low", f"{figure}_high"), figures.get(figure, Figure()))
        has_mean = labelled.probabilities is not None and len(labelled.actual)
        row["mean_probability"] = float(np.average(labelled.risk, weights=labelled.weights)) if has_mean else None
        table.append(row)
    return table


def _approval_rate(run: Run) -> Figure:
    as_one_class = replace(run, actual=np.zeros_like(run.actual))
    return _figure(weighted_mean(run.predicted == 0, run.weights, run.rows), Uncertainty(as_one_class))


def _errors(run: Run) -> dict[str, Figure]:
    """The figures that need labels."""
    found = {"observed_rate": weighted_mean(run.actual, run.weights, run.rows)}
    complements = {"specificity": "false_positive_rate", "recall": "false_negative_rate"}
    for name, estimate in estimates(run):
        if name in complements:
            found[complements[name]] = replace(estimate, value=1 - estimate.value, influence=-estimate.influence)
        elif name == "roc_auc":
            found[name] = estimate
    if run.probabilities is not None:  # the observed rate less the mean probability, which lies from -1 to 1
        shifted = weighted_mean(1 + run.actual - run.risk, run.weights, run.rows, highest=2)
        found["calibration_gap"] = replace(shifted, value=shifted.value - 1, bounds=(-1, 1))
    uncertainty = Uncertainty(run)
    return {name: _figure(estimate, uncertainty) for name, estimate in found.items()}


def _figure(estimate: Estimate, uncertainty: Uncertainty) -> Figure:
    return Figure(estimate.value, *(uncertainty.interval(estimate) or ()))


def _ratio(rate: Figure, highest: Figure) -> Figure:
    """The ratio of two rates. Its interval is recovered from theirs, by the method of Donner and Zou."""
    if not highest.value or rate.value is None:
        return Figure()
    value = rate.value / highest.value
    if rate is highest:
        return Figure(1.0, 1.0, 1.0)
    if rate.low is None or rate.high is None or not highest.low or highest.high is None:
        return Figure(value)
    if not rate.low:
        return Figure(value, 0.0, rate.high / highest.low)
    below = np.hypot(np.log(rate.value / rate.low), np.log(highest.high / highest.value))
    above = np.hypot(np.log(rate.high / rate.value), np.log(highest.value / highest.low))
    return Figure(value, float(value * np.exp(-below)), float(value * np.exp(above)))
