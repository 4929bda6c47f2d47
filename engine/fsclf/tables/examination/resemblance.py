"""How much the rows that share a value resemble each other, as the rows of one firm or one patient do."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsclf.runtime.chunks import thinned
from fsclf.tables.dataset import Dataset

SAMPLED_ROWS, SAMPLED_PAIRS, SAMPLED_FEATURES = 20_000, 1_000, 30
LEAST_PAIRS = 8
ALIKE = 0.25  # the correlation between two rows of a group, beyond what luck gives
SAME_LABEL = 0.9  # the share of the disagreements between labels that vanish within a group


@dataclass(frozen=True)
class Resemblance:
    """Judges columns by a sample of the table's rows. A column is given as numbers, with NaN for a blank."""

    data: Dataset
    ignored: frozenset[str]  # columns that describe nothing, such as counters
    among: np.ndarray | None = None  # the rows to judge by, if not all; copies would make any column look like a key

    @cached_property
    def rows(self) -> np.ndarray:
        """The sample, in a random order, so that neighbours in the file are no likelier to be paired."""
        rows = np.arange(len(self.data.y)) if self.among is None else self.among
        return np.random.default_rng(0).permutation(thinned(rows, SAMPLED_ROWS))

    def in_features(self, name: str, values: np.ndarray, ordered: bool = False) -> float:
        """By how much the rows that share a value are more than `ALIKE`, so positive if they resemble each other.

        Rows of one age are alike too, but no more than rows a year apart. So if the values are `ordered`, only the
        likeness that neighbouring values lack is counted.
        """
        (one, other), (lower, higher) = self._pairs(values)
        features = np.array([at for at in self._features if self.data.columns.names[at] != name], int)
        if len(one) < LEAST_PAIRS or not len(features):
            return -1.0
        correlations = self._correlations(one, other, features)
        if ordered and len(lower):
            correlations -= np.maximum(self._correlations(lower, higher, features), 0)
        correlations = np.sort(correlations[~np.isnan(correlations)])
        if len(correlations) > 1:
            correlations = correlations[:-1]  # any category may fix one feature, as a grade fixes the interest rate
        if not len(correlations):
            return -1.0
        luck = 2 / np.sqrt(len(one) * len(correlations))
        return float(correlations.mean() - luck - ALIKE)

    def in_labels(self, values: np.ndarray, ordered: bool = False) -> bool:
        """Whether the rows that share a value nearly always share their label, and if `ordered` neighbours do not."""
        same, neighbours = self._pairs(values)
        return self._labels_agree(same, SAME_LABEL) and not (ordered and self._labels_agree(neighbours, ALIKE))

    def _labels_agree(self, pairs: np.ndarray, least: float) -> bool:
        y, (one, other) = self.data.y, pairs
        labelled = (y[one] >= 0) & (y[other] >= 0)
        shares = np.bincount(y[y >= 0]) / max((y >= 0).sum(), 1)
        expected = labelled.sum() * (1 - np.square(shares).sum())
        return bool(expected >= LEAST_PAIRS and (y[one] != y[other])[labelled].sum() <= (1 - least) * expected)

    @cached_property
    def _features(self) -> np.ndarray:
        """Numbers if there are any, because one category often fixes another, as a postcode fixes the region."""
        columns = self.data.columns
        usable = np.flatnonzero([name not in self.ignored for name in columns.names])
        numeric = usable[columns.levels[usable] == 0]
        return thinned(numeric if len(numeric) else usable, SAMPLED_FEATURES)

    def _pairs(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of rows that have the same value, and pairs that have neighbouring values."""
        rows = self.rows[np.argsort(values[self.rows])]
        steps = np.diff(values[rows])
        same, next_up = (thinned(np.flatnonzero(chosen), SAMPLED_PAIRS) for chosen in (steps == 0, steps > 0))
        return np.array([rows[same], rows[same + 1]]), np.array([rows[next_up], rows[next_up + 1]])

    def _correlations(self, one: np.ndarray, other: np.ndarray, features: np.ndarray) -> np.ndarray:
        """Each feature's rank correlation between the two rows of a pair. NaN for one that does not vary."""
        paired = self.data.X[np.ix_(np.append(one, other), features)].T
        ranks = np.array([np.searchsorted(ordered, column) for ordered, column in zip(np.sort(paired), paired)], float)
        within = np.square(ranks[:, : len(one)] - ranks[:, len(one) :]).mean(axis=1) / 2
        overall = ranks.var(axis=1)
        return 1 - within / np.where(overall > 0, overall, np.nan)
