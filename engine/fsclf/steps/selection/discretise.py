"""Fayyad and Irani's recursive splitting of numeric features against the class, by Weka's rules.

The features are sorted and laid end to end, so that every interval of every feature is a range of positions. Position
i is the gap before the ith value. All intervals that are still open are then split in the same round.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsclf.tables.dataset import Dataset

TIE = 1e-12  # bits a row
LEAST_WEIGHT = 1e-6  # a smaller difference between running sums of weights is rounding


@dataclass(frozen=True)
class Discretiser:
    data: Dataset  # only its labels and weights are used

    def find_cuts(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cuts of each row of `values`, which is a feature. Gives each cut's feature and value, sorted by both."""
        features, rows = values.shape
        values = np.where(np.isnan(values), np.inf, values)  # missing values sort last and take no part
        order = np.argsort(values)
        labels = self._small_labels[order].ravel()
        counts_before = self._running_counts(labels, order)
        order += np.arange(features)[:, None] * rows
        ordered = values.take(order.ravel())

        rises = np.concatenate([[True], ordered[1:] != ordered[:-1], [True]])
        rises_before = np.concatenate([[0], np.cumsum(rises, dtype=np.int32)], dtype=np.int32)
        is_beside_a_tie = ~rises[:-2] | ~rises[2:]
        # The best cut never parts two lone values of one class.
        candidates = 1 + np.flatnonzero(rises[1:-1] & ((labels[1:] != labels[:-1]) | is_beside_a_tie))

        low = np.arange(features) * rows
        high = low + (values < np.inf).sum(axis=1)
        cuts = [np.empty(0, int)]
        while True:
            can_split = np.searchsorted(candidates, low, "right") < np.searchsorted(candidates, high)
            if not can_split.any():
                break
            low, high = low[can_split], high[can_split]
            best = self._best_cuts(counts_before, candidates, low, high)
            left = counts_before[:, best] - counts_before[:, low]
            right = counts_before[:, high] - counts_before[:, best]
            accepted = self._passes_mdl_test(left, right, choices=rises_before[high] - rises_before[low + 1])
            cuts.append(best[accepted])
            low, high = np.append(low[accepted], best[accepted]), np.append(best[accepted], high[accepted])

        positions = np.sort(np.concatenate(cuts))
        below, above = ordered[positions - 1], ordered[positions]
        middle = (below + above) / 2
        return positions // rows, np.where(middle < above, middle, below)  # rounding can lift the middle to the top

    def _running_counts(self, labels: np.ndarray, order: np.ndarray) -> np.ndarray:
        """The weight of each class before each position."""
        weights = None if self.data.weights is None else self.data.weights[order].ravel()
        counts = np.zeros((len(self.data.classes), len(labels) + 1), np.int32 if weights is None else float)
        for label, running in enumerate(counts):
            amounts = labels == label if weights is None else (labels == label) * weights
            np.cumsum(amounts, dtype=counts.dtype, out=running[1:])
        return counts

    def _best_cuts(
        self, counts_before: np.ndarray, candidates: np.ndarray, low: np.ndarray, high: np.ndarray
    ) -> np.ndarray:
        """In each interval, the lowest of the cuts that leave the least class entropy."""
        first = np.searchsorted(candidates, low, "right")
        sizes = np.searchsorted(candidates, high) - first
        starts = np.cumsum(sizes) - sizes  # of each interval's candidates in `positions`
        positions = candidates[np.arange(sizes.sum()) + np.repeat(first - starts, sizes)]

        def bits_of_sides(at_low: np.ndarray, at_cut: np.ndarray, at_high: np.ndarray) -> np.ndarray:
            return self._n_log_n(at_cut - np.repeat(at_low, sizes)) + self._n_log_n(np.repeat(at_high, sizes) - at_cut)

        places = low, positions, high  # without weights, a position is also the number of rows before it
        totals = places if self.data.weights is None else [counts_before[:, at].sum(axis=0) for at in places]
        bits = bits_of_sides(*totals)
        for running in counts_before:
            bits -= bits_of_sides(running[low], running[positions], running[high])

        near_least = np.minimum.reduceat(bits, starts) + TIE * (totals[2] - totals[0])
        best = np.flatnonzero(bits <= np.repeat(near_least, sizes))
        return positions[best[np.searchsorted(best, starts)]]

    def _passes_mdl_test(self, left: np.ndarray, right: np.ndarray, choices: np.ndarray) -> np.ndarray:
        """Whether a cut saves more bits than it costs. Weka charges for the distinct cuts on offer, not every row."""
        counts = np.array([left + right, left, right])  # the whole and its sides, by classes, by intervals
        rows, classes = counts.sum(axis=1), (counts > LEAST_WEIGHT).sum(axis=1)
        bits = self._n_log_n(rows) - self._n_log_n(counts).sum(axis=1)
        gain = bits[0] - bits[1] - bits[2]

        whole_code, left_code, right_code = classes * bits / rows
        class_subsets = classes[0] * np.log2(3) + np.log2(1 - 2 * 3.0 ** -classes[0])  # log2(3^k - 2), without overflow
        return (gain > TIE) & (gain > np.log2(choices) + class_subsets - whole_code + left_code + right_code)

    def _n_log_n(self, counts: np.ndarray) -> np.ndarray:
        """n log2 n, from a table where the counts are whole."""
        return self._table.take(counts) if self.data.weights is None else _n_log_n(counts)

    @cached_property
    def _table(self) -> np.ndarray:
        return _n_log_n(np.arange(len(self.data.y) + 1.0))

    @cached_property
    def _small_labels(self) -> np.ndarray:
        return self.data.y.astype(np.int16)


def _n_log_n(counts: np.ndarray) -> np.ndarray:
    return counts * np.log2(np.maximum(counts, 1e-300))
