"""The one splitter, behind `split`, outer folds and inner folds.

No group is on both sides of a random split, and under time only earlier periods train.
"""

from typing import NamedTuple

import numpy as np

from fsclf.errors import DataError
from fsclf.tables.dataset import Dataset

MOST_PERIODS = 40  # more, such as days, are merged into runs of equal size


class Fold(NamedTuple):
    train: np.ndarray
    test: np.ndarray


def tested_rows(folds: list[Fold]) -> np.ndarray:
    return np.concatenate([fold.test for fold in folds])


def holdout(data: Dataset, share: float, rng: np.random.Generator) -> Fold:
    """A random `share` of each class as the test rows."""
    tested = _positions(data, rng) < share
    return Fold(np.flatnonzero(~tested), np.flatnonzero(tested))


def outer_folds(data: Dataset, count: int, gap: int, rng: np.random.Generator) -> list[Fold]:
    """Stratified folds or, under time, the last `count` periods, each tested on what came `gap` periods before it."""
    if data.periods is None:
        folds = _random_folds(data, count, rng)
        if not folds:
            raise DataError("there are too few rows or groups to make folds; check --group-by")
        return folds
    starts = np.unique(data.periods)[1:]
    starts = starts[-count:] if len(starts) < MOST_PERIODS else _even_starts(data.periods, count)
    if folds := _forward_folds(data, starts, gap, rng):
        return folds
    raise DataError(f"there are too few periods to train on some and test on a later one, with a --gap of {gap}")


def inner_folds(data: Dataset, count: int, seed: int) -> list[Fold]:
    """Up to `count` folds for a step's own use, with every class among the training rows of each."""
    rng = np.random.default_rng(seed)

    def usable(folds: list[Fold]) -> list[Fold]:
        return [fold for fold in folds if len(np.unique(data.y[fold.train])) == len(data.classes)]

    rows = np.arange(len(data.y))
    if data.periods is not None:
        if folds := usable(_forward_folds(data, _even_starts(data.periods, count), 0, rng)):
            return folds
        rows = np.flatnonzero(data.periods == data.periods.max())  # no past to learn from: stay within one period
    within = _random_folds(data.rows(rows) if len(rows) < len(data.y) else data, _fewer(count, data), rng)
    everything = np.arange(len(data.y))
    # With a row or two of a class nothing can be held out, and the step is judged on its own training rows.
    return usable([Fold(rows[train], rows[test]) for train, test in within]) or [Fold(everything, everything)]


def across_time(data: Dataset, train: np.ndarray, test: np.ndarray, rng: np.random.Generator) -> list[Fold]:
    """Folds from earlier and later rows. Where groups may not continue, those in both are tested in two halves."""
    if data.groups is None or data.groups_continue:
        return [Fold(train, test)]
    shared = np.intersect1d(data.groups[train], data.groups[test])
    if not len(shared):
        return [Fold(train, test)]
    in_both = test[np.isin(data.groups[test], shared)]
    second = np.isin(data.groups, data.groups[in_both[_positions(data.rows(in_both), rng) >= 0.5]])
    first = np.isin(data.groups, data.groups[test]) & ~second
    return [Fold(train[~tested[train]], test[tested[test]]) for tested in (first, second)]


def sample(data: Dataset, most: int, seed: int) -> Dataset:
    """At most about `most` rows, with the classes in proportion and none lost."""
    if len(data.y) <= most:
        return data
    return data.rows(draw(data.y, np.ceil(data.priors * most).astype(int), np.random.default_rng(seed)))


def draw(y: np.ndarray, counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Up to `counts[c]` random rows of each class c, in their order."""
    drawn = [rng.permutation(np.flatnonzero(y == label))[:count] for label, count in enumerate(counts)]
    return np.sort(np.concatenate(drawn))


def _positions(data: Dataset, rng: np.random.Generator) -> np.ndarray:
    """A random place in (0, 1) for each row, shared within a group, and spread evenly within each class.

    A group counts towards the rarest class that it holds.
    """
    groups = np.arange(len(data.y)) if data.groups is None else np.unique(data.groups, return_inverse=True)[1]
    sizes, rarity = np.bincount(groups), np.argsort(np.argsort(data.class_counts, kind="stable"))
    strata = np.full(len(sizes), len(data.classes))
    np.minimum.at(strata, groups, rarity[data.y])
    shuffled, places = rng.permutation(len(sizes)), np.empty(len(sizes))
    for stratum in np.unique(strata):
        members = shuffled[strata[shuffled] == stratum]
        ends = np.cumsum(sizes[members])
        places[members] = (ends - sizes[members] / 2) / ends[-1]
    return places[groups]


def _random_folds(data: Dataset, count: int, rng: np.random.Generator) -> list[Fold]:
    places = _positions(data, rng)
    leave_one_out = count >= len(places) and data.groups is None
    numbers = np.arange(len(places)) if leave_one_out else (places * count).astype(int)
    folds = [Fold(np.flatnonzero(numbers != at), np.flatnonzero(numbers == at)) for at in np.unique(numbers)]
    return [fold for fold in folds if len(fold.train)]


def _forward_folds(data: Dataset, starts: np.ndarray, gap: int, rng: np.random.Generator) -> list[Fold]:
    assert data.periods is not None
    folds = []
    for start, end in zip(starts, [*starts[1:], np.inf]):
        train, test = data.periods < start - gap, (data.periods >= start) & (data.periods < end)
        folds += across_time(data, np.flatnonzero(train), np.flatnonzero(test), rng)
    return [fold for fold in folds if len(fold.train) and len(fold.test)]


def _even_starts(periods: np.ndarray, count: int) -> np.ndarray:
    """The periods that cut the rows into `count + 1` runs of about equal size."""
    cuts = np.quantile(periods, np.arange(1, count + 1) / (count + 1), method="higher")
    return np.setdiff1d(cuts, periods.min()) if cuts.max() > periods.min() else np.unique(periods)[1:2]


def _fewer(count: int, data: Dataset) -> int:
    return max(2, min(count, data.class_counts.min()))
