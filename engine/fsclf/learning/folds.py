"""The one splitter, behind `split`, outer folds and inner folds.

No group is on both sides of a random split, and under time only earlier periods train.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fsclf.errors import DataError
from fsclf.tables.dataset import Dataset

MOST_PERIODS = 40  # more, such as days, are merged into runs of equal size


class Fold(NamedTuple):
    train: np.ndarray
    test: np.ndarray


def tested_rows(folds: list[Fold]) -> np.ndarray:
    return np.concatenate([np.empty(0, int), *(fold.test for fold in folds)])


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
    """Up to `count` folds within the training rows. Each trains on every class, and tests on at least two.

    There are none if no such fold exists, as when a class has a single row.
    """
    for folds in _ways_to_fold(data, count, np.random.default_rng(seed)):
        usable = [
            fold
            for fold in folds
            if _classes_among(data, fold.train) == len(data.classes) and _classes_among(data, fold.test) > 1
        ]
        if usable:
            return usable
    return []


def across_time(data: Dataset, train: np.ndarray, test: np.ndarray, rng: np.random.Generator) -> list[Fold]:
    """Folds from earlier and later rows. Where groups may not continue, those in both are tested in two halves."""
    if data.groups is None or data.groups_continue:
        return [Fold(train, test)]
    shared_groups = np.intersect1d(data.groups[train], data.groups[test])
    if not len(shared_groups):
        return [Fold(train, test)]
    continuing = test[np.isin(data.groups[test], shared_groups)]
    second_half = continuing[_positions(data.rows(continuing), rng) >= 0.5]
    tested_second = np.isin(data.groups, data.groups[second_half])
    tested_first = np.isin(data.groups, data.groups[test]) & ~tested_second
    return [Fold(train[~tested[train]], test[tested[test]]) for tested in (tested_first, tested_second)]


def sample(data: Dataset, most: int, seed: int) -> Dataset:
    """At most about `most` rows, with the classes in proportion and none lost."""
    return data if len(data.y) <= most else data.rows(sampled_rows(data, most, seed))


def sampled_rows(data: Dataset, most: int, seed: int) -> np.ndarray:
    """The rows that `sample` takes."""
    counts = np.ceil(data.class_counts / len(data.y) * most).astype(int)
    return draw(data.y, counts, np.random.default_rng(seed))


def draw(y: np.ndarray, counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Up to `counts[c]` random rows of each class c, in their order."""
    drawn = [rng.permutation(np.flatnonzero(y == label))[:count] for label, count in enumerate(counts)]
    return np.sort(np.concatenate(drawn))


def independent_rows(data: Dataset) -> np.ndarray:
    """How many rows each class has, if the rows of a group count as one."""
    if data.groups is None:
        return data.class_counts
    classes = len(data.classes)
    return np.bincount(np.unique(data.groups * classes + data.y) % classes, minlength=classes)


def _ways_to_fold(data: Dataset, count: int, rng: np.random.Generator) -> Iterator[list[Fold]]:
    """The best way first. Under time that is forward; where there is no past to learn from, it is within a period."""

    def at_random(within: Dataset) -> list[Fold]:
        return _random_folds(within, max(2, min(count, independent_rows(within).min())), rng)

    if data.periods is None:
        yield at_random(data)
        return
    yield _forward_folds(data, _even_starts(data.periods, count), data.gap, rng)
    for period in np.unique(data.periods)[::-1][:MOST_PERIODS]:
        rows = np.flatnonzero(data.periods == period)
        yield [Fold(rows[train], rows[test]) for train, test in at_random(data.rows(rows))]


def _classes_among(data: Dataset, rows: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(data.y[rows])))


def _positions(data: Dataset, rng: np.random.Generator) -> np.ndarray:
    """A random place in (0, 1) for each row, shared within a group, and spread evenly within each class.

    A group counts towards the rarest class that it holds.
    """
    groups = np.arange(len(data.y)) if data.groups is None else np.unique(data.groups, return_inverse=True)[1]
    sizes = np.bincount(groups, data.weights)
    rarity = np.argsort(np.argsort(data.class_weights, kind="stable"))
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
        train = np.flatnonzero(data.periods < start - gap)
        test = np.flatnonzero((data.periods >= start) & (data.periods < end))
        folds += across_time(data, train, test, rng)
    return [fold for fold in folds if len(fold.train) and len(fold.test)]


def _even_starts(periods: np.ndarray, count: int) -> np.ndarray:
    """The periods that cut the rows into `count + 1` runs of about equal size."""
    cuts = np.quantile(periods, np.arange(1, count + 1) / (count + 1), method="higher")
    return np.setdiff1d(cuts, periods.min()) if cuts.max() > periods.min() else np.unique(periods)[1:2]
