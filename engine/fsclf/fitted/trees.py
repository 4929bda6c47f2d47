"""Decision trees: one of C4.5's, or the many of a forest.

A walk is one row on its way down one tree. Thousands of walks take each step together, as operations on arrays.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fsclf.runtime.chunks import CELLS, in_chunks, slices

# With so many rows and walks at once, their arrays and the nodes that they visit stay in the processor's cache.
ROWS_AT_ONCE, WALKS_AT_ONCE = 2_000, 80_000
STEPS_BETWEEN_SWEEPS = 4  # sweeping out the walks that have reached a leaf costs about as much as a step


class _Walks(NamedTuple):
    """Walks that may each carry only a fraction of their row."""

    row: np.ndarray
    node: np.ndarray
    fraction: np.ndarray

    def only(self, chosen: np.ndarray | slice) -> "_Walks":
        return _Walks(self.row[chosen], self.node[chosen], self.fraction[chosen])


@dataclass(frozen=True)
class Trees:
    """Nodes in flat arrays. The roots come first, and a node's children stand together, after it."""

    count: int
    feature: np.ndarray  # -1 at a leaf
    threshold: np.ndarray  # values up to it take the first branch; NaN where there is a branch per category
    first_child: np.ndarray
    branches: np.ndarray
    weight: np.ndarray  # of the training rows that came here
    shares: np.ndarray  # nodes by classes

    def __post_init__(self) -> None:
        """Check that the arrays, which may come from a file, form trees. A walk in a loop would never end."""
        nodes, inner = len(self.shares), np.flatnonzero(self.feature >= 0)
        arrays = (self.feature, self.threshold, self.first_child, self.branches, self.weight)
        first_child, branches = self.first_child[inner].astype(int), self.branches[inner]
        sizes_agree = all(array.shape == (nodes,) for array in arrays) and self.count + branches.sum() == nodes
        next_free = self.count + np.cumsum(branches) - branches
        in_order = (first_child > inner) & (first_child == next_free) & (branches > 1)
        if not (self.count > 0 and sizes_agree and in_order.all()):
            raise ValueError("the nodes do not form trees")

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """The mean, over the trees, of the classes' shares in the leaves that each row reaches."""
        if X.shape[1] <= self.feature.max():
            raise ValueError("the trees test more features than there are")
        rows_at_once = max(ROWS_AT_ONCE, WALKS_AT_ONCE // self.count)
        cells_each = max(X.shape[1] // 2, self.shares.shape[1], CELLS // rows_at_once)
        return in_chunks(self._sum_of_leaves, X, cells_each) / self.count

    def _sum_of_leaves(self, X: np.ndarray) -> np.ndarray:
        X = np.ascontiguousarray(X)
        if self._tests_categories or np.isnan(X).any():
            return self._sum_by_fractions(X)
        classes = self.shares.shape[1]
        total = np.zeros((len(X), classes))
        for trees in slices(self.count, len(X), min(WALKS_AT_ONCE, CELLS // classes)):
            leaves = self._leaves(X, np.arange(self.count)[trees])
            total += self.shares.take(leaves, axis=0).sum(axis=0)
        return total

    def _leaves(self, X: np.ndarray, roots: np.ndarray) -> np.ndarray:
        """The leaf that each complete row reaches from each root by comparisons alone, as roots by rows."""
        feature, threshold, first_child = self._comparisons
        node = roots.repeat(len(X))
        row_start = np.tile(np.arange(len(X)) * X.shape[1], len(roots))
        walk, reached = np.arange(len(node)), np.empty_like(node)
        while len(walk):
            for _ in range(STEPS_BETWEEN_SWEEPS):  # every index is in range, and "wrap" is the fastest mode
                cell = feature.take(node, mode="wrap")
                cell += row_start
                is_above = X.take(cell, mode="wrap") > threshold.take(node, mode="wrap")
                node = first_child.take(node, mode="wrap")
                node += is_above
            reached[walk] = node
            going_on = np.flatnonzero(self.feature.take(node) >= 0)
            node, row_start, walk = node.take(going_on), row_start.take(going_on), walk.take(going_on)
        return reached.reshape(len(roots), len(X))

    @cached_property
    def _comparisons(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each node's feature, threshold and first child, where a leaf leads to itself."""
        inner = self.feature >= 0
        feature = np.where(inner, self.feature, 0).astype(np.intp)
        first_child = np.where(inner, self.first_child, np.arange(len(inner))).astype(np.intp)
        return feature, np.where(inner, self.threshold, np.inf), first_child

    @cached_property
    def _tests_categories(self) -> bool:
        return bool(np.isnan(self.threshold[self.feature >= 0]).any())

    def _sum_by_fractions(self, X: np.ndarray) -> np.ndarray:
        """The general way down, for tests of categories and for rows that lack values."""
        total = np.zeros((len(X), self.shares.shape[1]))
        rows, roots = np.tile(np.arange(len(X)), self.count), np.arange(self.count).repeat(len(X))
        waiting = [_Walks(rows, roots, np.ones(len(rows)))]
        while waiting:
            walks = waiting.pop()
            at_leaf = self.feature.take(walks.node) < 0
            row, leaf, fraction = walks.only(np.flatnonzero(at_leaf))
            for label, shares in enumerate(self.shares[leaf].T):
                total[:, label] += np.bincount(row, fraction * shares, len(X))
            onward = self._step(X, walks.only(np.flatnonzero(~at_leaf)))
            if len(onward.row):  # walks multiply at missing values, so they go on in runs of a bounded length
                waiting += [onward.only(run) for run in slices(len(onward.row), 1)]
        return total

    def _step(self, X: np.ndarray, walks: _Walks) -> _Walks:
        """One level down. A row that lacks the value goes down every branch, in the training rows' fractions."""
        row, node, fraction = walks
        value, threshold = X.take(row * X.shape[1] + self.feature.take(node)), self.threshold.take(node)
        branch, missing = value > threshold, np.isnan(value)
        if (by_category := np.isnan(threshold)).any():
            category = np.nan_to_num(value).clip(0, self.branches[node] - 1)
            branch = np.where(by_category, category, branch).astype(int)
        if not missing.any():
            return _Walks(row, self.first_child.take(node) + branch, fraction)

        copies = np.where(missing, self.branches[node], 1)
        row, node, fraction, branch, missing = (array.repeat(copies) for array in (*walks, branch, missing))
        copy_number = np.arange(len(row)) - (np.cumsum(copies) - copies).repeat(copies)
        child = self.first_child[node] + np.where(missing, copy_number, branch)
        fraction[missing] *= self.weight[child[missing]] / self.weight[node[missing]]
        return _Walks(row, child, fraction)


def thresholds_for_doubles(thresholds: np.ndarray) -> np.ndarray:
    """Thresholds that part doubles as the given ones part the same values rounded to single precision."""
    nearest = thresholds.astype(np.float32)
    below = np.where(nearest > thresholds, np.nextafter(nearest, -np.inf), nearest)
    halfway = (below.astype(float) + np.nextafter(below, np.inf)) / 2
    return np.where(halfway.astype(np.float32) == below, halfway, np.nextafter(halfway, -np.inf))
