"""Forms that make raw features fit for a learner: scaled, complete and numeric."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsclf.runtime.chunks import in_chunks


@dataclass(frozen=True)
class Scaling:
    centre: np.ndarray
    spread: np.ndarray

    def transform(self, X: np.ndarray) -> np.ndarray:
        scaled = X - self.centre
        return np.divide(scaled, self.spread, out=scaled)


@dataclass(frozen=True)
class Ranks:
    """Each value's place among the training quantiles of its column."""

    columns: np.ndarray
    quantiles: np.ndarray  # a row per column, of one more than a power of two, up to 129
    places: np.ndarray  # of each quantile; equal ones share the middle of theirs

    @cached_property
    def _slopes(self) -> np.ndarray:
        """From each quantile to the next. Those that lead from one column into another are never used."""
        return np.diff(self.places.ravel()) / np.maximum(np.diff(self.quantiles.ravel()), 1e-300)

    def transform(self, X: np.ndarray) -> np.ndarray:
        if len(self.columns) == X.shape[1]:
            return in_chunks(self._interpolate, X, 2 * X.shape[1])
        ranked = X.copy()
        ranked[:, self.columns] = in_chunks(self._interpolate, X[:, self.columns], 2 * X.shape[1])
        return ranked

    def _interpolate(self, X: np.ndarray) -> np.ndarray:
        """`np.interp` of every column at once. A binary search in step has no branches, so is several times faster."""
        knots, count = self.quantiles.ravel(), self.quantiles.shape[1]
        lowest, highest = np.ascontiguousarray(self.quantiles[:, [0, -1]].T)
        values = np.minimum(np.maximum(X, lowest, order="C"), highest)
        below, step = np.tile(np.arange(X.shape[1]) * count, (len(X), 1)), np.uint8(count - 1)
        while step := step // 2:
            below += (values >= knots[step:].take(below)) * step  # move up to the knot `step` on, if it is reached
        values -= knots.take(below)
        values *= self._slopes.take(below)
        values += self.places.take(below)
        return values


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
        filled = np.where(gaps, self.fill, X) if (gaps := np.isnan(X)).any() else X
        if numeric.all():
            return filled
        codes = np.concatenate([np.arange(count) for count in self.levels[~numeric]])
        return np.hstack([filled[:, numeric], X[:, self.sources[numeric.sum() :]] == codes])
