"""A run: one contender's predictions on one data set, as arrays."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Run:
    """Each array has an entry for each prediction. Repeated cross-validation predicts a row once in each repeat."""

    classes: tuple[str, ...]  # the positive one last
    actual: np.ndarray  # positions in `classes`, or -1 for a row without a label
    predicted: np.ndarray
    probabilities: np.ndarray | None
    weights: np.ndarray
    row: np.ndarray
    repeat: np.ndarray
    fold: np.ndarray
    group: np.ndarray | None = None
    period: np.ndarray | None = None  # places in time
    batch: np.ndarray | None = None
    segment: np.ndarray | None = None  # the value of the column that `--fairness` names
    follow_up: np.ndarray | None = None  # how long the row was followed
    event: np.ndarray | None = None  # 1 if the event came at that time, and 0 if the row was lost
    own_weights: np.ndarray | None = None  # the user's, before the rows that were lost were made up for

    def only(self, chosen: np.ndarray) -> "Run":
        """The predictions at these positions, or where this mask is true."""
        positions = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        if np.array_equal(positions, np.arange(len(self.row))):
            return self
        arrays = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "classes"}
        return replace(self, **{name: values[positions] for name, values in arrays.items() if values is not None})

    @property
    def labelled(self) -> "Run":
        """The predictions that count in the metrics."""
        return self.only((self.actual >= 0) & (self.weights > 0))

    @property
    def risk(self) -> np.ndarray:
        """The probability of the positive class."""
        assert self.probabilities is not None
        return self.probabilities[:, -1]

    @cached_property
    def rows(self) -> int:
        return count_distinct(self.row)

    @cached_property
    def repeats(self) -> int:
        return count_distinct(self.repeat)

    @cached_property
    def model(self) -> np.ndarray:
        """Which fitted model made each prediction: there is one for each fold of each repeat."""
        return self.repeat * (self.fold.max() + 1) + self.fold

    @cached_property
    def is_cross_validated(self) -> bool:
        return count_distinct(self.fold) > 1

    @cached_property
    def row_weight(self) -> float:
        """The mean weight of a row, over all its repeats."""
        return float(self.weights.sum() / self.rows)

    @cached_property
    def rows_by_class(self) -> np.ndarray:
        return np.bincount(self.actual, minlength=len(self.classes)) / self.repeats

    @cached_property
    def confusion(self) -> np.ndarray:
        """The weight of the predictions, by actual class and predicted class."""
        classes = len(self.classes)
        return np.bincount(self.actual * classes + self.predicted, self.weights, classes**2).reshape(classes, classes)


def members(keys: np.ndarray) -> list[np.ndarray]:
    """The positions of each key, in order of the keys."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)


def count_distinct(codes: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(codes)))


def renumbered(codes: np.ndarray) -> np.ndarray:
    """Codes from 0 without gaps, in the same order."""
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


def merged_periods(period: np.ndarray, most: int) -> np.ndarray:
    """Periods numbered from 0. More than `most`, such as days, are merged into runs of about equally many rows."""
    if count_distinct(period) <= most:
        return renumbered(period)
    sizes = np.bincount(period)
    rows_before = np.cumsum(sizes) - sizes
    return renumbered((rows_before * most // len(period))[period])
