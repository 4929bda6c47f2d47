"""The scores of one contender on one data set, with bootstrap intervals."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from fsclf.learning import metrics
from fsclf.runtime.chunks import slices
from fsclf.runtime.parallel import in_threads

CONFIDENCE = 0.95
MOST_REPLICATES, FEWEST_REPLICATES = 1_000, 200
BOOTSTRAP_CELLS = 1_000_000
BOOTSTRAP_UNITS = 5_000  # of more rows or groups, a sample is resampled and the spread is rescaled


@dataclass(frozen=True)
class Run:
    """One contender's predictions."""

    classes: tuple[str, ...]  # the positive one last
    actual: np.ndarray
    predicted: np.ndarray
    probabilities: np.ndarray  # NaN if there are none
    row: np.ndarray
    unit: np.ndarray  # what is resampled as one: a row with its repeats, or a group
    repeat: np.ndarray
    fold: np.ndarray

    def only(self, chosen: np.ndarray) -> "Run":
        return replace(self, **{field.name: getattr(self, field.name)[chosen] for field in fields(self)[1:]})

    @property
    def has_probabilities(self) -> bool:
        return not np.isnan(self.probabilities[0, 0])

    @property
    def confusion(self) -> np.ndarray:
        return metrics.confusion(self.actual, self.predicted, len(self.classes), np.ones((1, len(self.actual))))[0]

    @cached_property
    def repeats(self) -> int:
        return len(np.unique(self.repeat))

    @cached_property
    def ranked_apart(self) -> list[np.ndarray]:
        """The folds, whose probabilities come from different models; whole repeats if any fold lacks a class."""
        folds = members(self.repeat * (self.fold.max() + 1) + self.fold)
        present = np.count_nonzero(np.bincount(self.actual))
        complete = all(np.count_nonzero(np.bincount(self.actual[rows])) == present for rows in folds)
        return folds if complete else members(self.repeat)


def members(keys: np.ndarray) -> list[np.ndarray]:
    """The rows of each key, in order of the keys."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)


def point_scores(run: Run) -> dict[str, float]:
    return {name: float(values[0]) for name, values in _scores(run, np.ones((1, len(run.actual))), 0).items()}


def intervals(run: Run, scores: dict[str, float], seed: int) -> dict[str, list[float]]:
    """Percentile intervals. A row's repeats and a group's rows are drawn together, as they are not independent."""
    rng, shrink = np.random.default_rng(seed), 1.0
    units = np.flatnonzero(np.bincount(run.unit))
    if len(units) > BOOTSTRAP_UNITS:
        rarest = np.bincount(run.actual)[np.unique(run.actual)].min() / run.repeats
        share = min(1, max(BOOTSTRAP_UNITS / len(units), 200 / rarest))
        run, shrink = run.only((rng.random(units[-1] + 1) < share)[run.unit]), share**0.5
    centre, unit = point_scores(run), np.unique(run.unit, return_inverse=True)[1]
    count, classes = unit.max() + 1, len(run.classes)
    replicates = int(np.clip(BOOTSTRAP_CELLS // len(unit), FEWEST_REPLICATES, MOST_REPLICATES))

    def resample(batch: slice) -> dict[str, np.ndarray]:
        rng, size = np.random.default_rng([seed, batch.start]), len(range(replicates)[batch])
        draws = rng.integers(count, size=(size, count)) + np.arange(size)[:, None] * count
        weights = np.bincount(draws.ravel(), minlength=size * count).reshape(size, count).astype(float)[:, unit]
        # Jeffreys' half a row in each cell, so that no errors in thirty rows does not read as certainty.
        return _scores(run, weights, rng.gamma(1 / classes, run.repeats, (size, classes, classes)))

    batches = list(in_threads(resample, slices(replicates, max(len(unit), classes**2))))
    found = {}
    for name, score in scores.items():
        values = np.concatenate([batch[name] for batch in batches]) - centre[name]
        if len(values := values[~np.isnan(values)]) and not np.isnan(score):
            low, high = np.quantile(values, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]) * shrink
            found[name] = [score + min(float(low), 0), score + max(float(high), 0)]
    return found


def _scores(run: Run, weights: np.ndarray, prior_counts: np.ndarray | float) -> dict[str, np.ndarray]:
    counts = metrics.confusion(run.actual, run.predicted, len(run.classes), weights)
    scores = metrics.from_confusion(counts + prior_counts * (counts.sum(axis=2, keepdims=True) > 0))
    scores |= dict.fromkeys(metrics.FROM_RANKING, np.full(len(weights), np.nan))
    if run.has_probabilities:
        parts = [metrics.from_ranking(run.actual[at], run.probabilities[at], weights[:, at]) for at in run.ranked_apart]
        scores |= {name: metrics.known_mean(np.array([part[name] for part in parts])) for name in metrics.FROM_RANKING}
    return scores | metrics.from_errors(run.actual, run.predicted, run.probabilities, weights)
