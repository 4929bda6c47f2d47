"""Forms that make raw features fit for a learner: scaled, complete and numeric."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Scaling:
    centre: np.ndarray
    spread: np.ndarray

    def transform(self, X: np.ndarray) -> np.ndarray:
        return (X - self.centre) / self.spread


@dataclass(frozen=True)
class Ranks:
    """Each value's place among the training quantiles of its column."""

    columns: np.ndarray
    quantiles: np.ndarray  # a row per column
    places: np.ndarray  # of each quantile; equal ones share the middle of theirs

    def transform(self, X: np.ndarray) -> np.ndarray:
        by_column = X.T.copy()
        for column, knots, places in zip(self.columns.tolist(), self.quantiles, self.places):
            by_column[column] = np.interp(by_column[column], knots, places)
        return by_column.T


@dataclass(frozen=True)
class Encoding:
    """Missing numbers are filled in. Each category gets a 0/1 column, after the numbers; a missing one sets none."""

    fill: np.ndarray
    levels: np.ndarray

    @cached_property
    def sources(self) -> np.ndarray:
        """The input column behind each output column."""
        return np.concatenate([np.flatnonzero(self.levels == 0), np.repeat(np.arange(len(self.levels)), self.levels)])

    def transform(self, X: np.ndarray) -> np.ndarray:
        numeric = self.levels == 0
        filled = np.where(np.isnan(X), self.fill, X)
        if numeric.all():
            return filled
        codes = np.concatenate([np.arange(count) for count in self.levels[~numeric]])
        return np.hstack([filled[:, numeric], X[:, self.sources[numeric.sum() :]] == codes])
