"""The result of one contender on one data set: its metrics with their intervals, by class and by period."""

from typing import Any, NotRequired, TypedDict, cast

import numpy as np

from fsclf.errors import DataError
from fsclf.tables.cells.periods import to_days
from fsclf.validation.metrics.confusion import against_the_rest
from fsclf.validation.metrics.estimate import Estimate
from fsclf.validation.metrics.scoring import METRICS, estimates, point_scores
from fsclf.validation.predictions.reading import Entry
from fsclf.validation.run import Run, count_distinct, members, merged_periods

MOST_PERIODS, RUNS_OF_PERIODS = 120, 24  # more periods than the first, such as days, are merged into so many runs
CALENDAR = {1: "{}-{:02}", 3: "{}Q{}", 12: "{}"}  # how a period of so many months is written


class Result(TypedDict):
    """A figure that is undefined is None, and `notes` says why."""

    dataset: str
    recipe: str | None
    positive: str | None
    """The positive class, if there are two classes."""
    n: int
    """The rows that count in the metrics, each once."""
    left_out: int
    """The rows that were scored but do not count, as their label is blank or of neither side, or their weight is 0."""
    repeats: int
    accuracy: float | None
    balanced_accuracy: float | None
    precision: float | None
    recall: float | None
    specificity: float | None
    f1: float | None
    mcc: float | None
    roc_auc: float | None
    pr_auc: float | None
    gini: float | None
    ks: float | None
    brier: float | None
    mae: float | None
    mse: float | None
    log_loss: float | None
    concordance: NotRequired[float | None]
    """Under a follow-up, Harrell's concordance over all rows."""
    observed_rate: float | None
    """The share of the rows that are positive."""
    mean_probability: float | None
    """The share that the contender expected."""
    intervals: dict[str, list[float] | None]
    """The low and high end of each metric's 95% interval."""
    confusion: dict[str, dict[str, float]]
    """The weight of the predictions, by actual class and then predicted class."""
    per_class: dict[str, dict[str, float | None]]
    periods: dict[str, dict[str, float | None]]
    survival: NotRequired[dict[str, dict[str, Any]]]
    """Under a follow-up, the Kaplan-Meier curve of each predicted class."""
    notes: list[str]


def judge(entry: Entry, keep: tuple[str, ...]) -> tuple[Result, dict[str, Estimate]]:
    """The entry's result, and its estimates of the metrics in `keep`, for testing it against other contenders."""
    run = entry.run
    values: dict[str, float | None] = dict.fromkeys(METRICS)
    intervals: dict[str, list[float] | None] = dict.fromkeys(METRICS)
    kept = {}
    for name, estimate in estimates(run):
        values[name], intervals[name] = estimate.value, entry.uncertainty.interval(estimate)
        if name in keep:
            kept[name] = estimate
    result = {
        "dataset": entry.dataset,
        "recipe": entry.recipe,
        "positive": run.classes[-1] if len(run.classes) == 2 else None,
        "n": run.rows,
        "left_out": entry.scored.rows - run.rows,
        "repeats": run.repeats,
        **values,
        **_rates(run),
        "intervals": intervals,
        "confusion": _confusion(run),
        "per_class": _per_class(run),
        "periods": {name: _summary(run.only(rows)) for name, rows in periods(run, entry.period_names).items()},
        "notes": _why_undefined(run) + entry.uncertainty.notes(),
    }
    return cast(Result, result), kept


def periods(run: Run, names: tuple[str, ...]) -> dict[str, np.ndarray]:
    """The positions of each period's predictions, in order of time."""
    if (period := run.period) is None:
        return {}
    if count_distinct(period) > MOST_PERIODS and (by_calendar := _by_calendar(period, names)):
        return by_calendar
    runs = period if count_distinct(period) <= MOST_PERIODS else merged_periods(period, RUNS_OF_PERIODS)
    named = {}
    for rows in members(runs):
        first, last = names[period[rows].min()], names[period[rows].max()]
        named[first if first == last else f"{first} to {last}"] = rows
    return named


def _by_calendar(period: np.ndarray, names: tuple[str, ...]) -> dict[str, np.ndarray]:
    """The positions of each month, or else quarter or year, if the periods are dates that fill a few of those."""
    try:
        days = to_days(names, "")[period]
    except DataError:
        return {}
    if np.isnan(days).any():
        return {}
    months = days.astype("datetime64[D]").astype("datetime64[M]").astype(int)
    for length, spelling in CALENDAR.items():
        parts = members(months // length)
        if 1 < len(parts) <= RUNS_OF_PERIODS:
            years, within = np.divmod([months[rows[0]] for rows in parts], 12)
            return dict(zip(map(spelling.format, 1970 + years, 1 + within // length), parts))
    return {}


def defined(value: float) -> float | None:
    """The value, or None in place of NaN, which JSON lacks."""
    return float(value) if np.isfinite(value) else None


def _summary(run: Run) -> dict[str, float | None]:
    return {"n": run.rows, **{name: defined(value) for name, value in point_scores(run).items()}, **_rates(run)}


def _rates(run: Run) -> dict[str, float | None]:
    observed = expected = None
    if len(run.classes) == 2:
        observed = float(np.average(run.actual, weights=run.weights))
        expected = None if run.probabilities is None else float(np.average(run.risk, weights=run.weights))
    return {"observed_rate": observed, "mean_probability": expected}


def _confusion(run: Run) -> dict[str, dict[str, float]]:
    are_whole = np.array_equal(run.confusion, run.confusion.round())
    counts = run.confusion.astype(int) if are_whole else run.confusion
    return {name: dict(zip(run.classes, row)) for name, row in zip(run.classes, counts.tolist())}


def _per_class(run: Run) -> dict[str, dict[str, float | None]]:
    figures = against_the_rest(run.confusion)
    return {
        name: {"n": int(run.rows_by_class[at]), **{figure: defined(values[at]) for figure, values in figures.items()}}
        for at, name in enumerate(run.classes)
    }


def _why_undefined(run: Run) -> list[str]:
    occurs, called = run.confusion.any(axis=1), run.confusion.any(axis=0)
    notes = []
    if occurs.sum() == 1:
        notes.append(f"every row is {run.classes[occurs.argmax()]}, so figures that compare classes are undefined")
    elif run.batch is not None and len(np.unique(run.batch * len(run.classes) + run.actual)) == count_distinct(
        run.batch
    ):
        notes.append("each batch holds one class, so figures that rank rows within batches are undefined")
    if called.sum() == 1:
        notes.append(f"every prediction is {run.classes[called.argmax()]}, so mcc is undefined")
    if run.probabilities is None:
        notes.append("there are no p_ columns, so figures that need probabilities are undefined")
    return notes
