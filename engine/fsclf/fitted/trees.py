"""Decision trees: one of C4.5's, or the many of a forest."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fsclf.fitted import running
from fsclf.runtime.chunks import in_chunks, slices


class _Walks(NamedTuple):
    """Parts of rows, each at a node."""

    row: np.ndarray
    node: np.ndarray
    part: np.ndarray

    def only(self, chosen: np.ndarray | slice) -> "_Walks":
        return _Walks(*(array[chosen] for array in self))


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
        """The compiled walk checks no bounds, so a file's arrays are checked here."""
        nodes, inner = len(self.shares), np.flatnonzero(self.feature >= 0)
        arrays = (self.feature, self.threshold, self.first_child, self.branches, self.weight)
        first, branches = self.first_child[inner].astype(int), self.branches[inner]
        sound = all(array.shape == (nodes,) for array in arrays) and 0 < self.count <= nodes
        in_order = (first > inner) & (branches > 1) & (first == self.count + np.cumsum(branches) - branches)
        if not (sound and in_order.all() and self.count + branches.sum() == nodes):
            raise ValueError("the nodes do not form trees")

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        if X.shape[1] <= self.feature.max():
            raise ValueError("the trees test more features than there are")
        hurry = running.worth_compiling(len(X) * self.count)
        cells_each = max(X.shape[1], self.count * (self.shares.shape[1] // 2))
        return in_chunks(lambda rows: self._mean_leaf(np.ascontiguousarray(rows), hurry), X, cells_each)

    def _mean_leaf(self, X: np.ndarray, hurry: bool) -> np.ndarray:
        if hurry:
            nodes = running.compiled()(X, self.count, *self._comparisons).astype(np.intp)
            if (self.feature.take(nodes) < 0).all():
                return self.shares.take(nodes, axis=0).mean(axis=0)
        else:
            nodes = np.arange(self.count).repeat(len(X))
        total = np.zeros((len(X), self.shares.shape[1]))
        waiting = [_Walks(np.tile(np.arange(len(X)), self.count), nodes.ravel(), np.ones(nodes.size))]
        while waiting:
            walks = waiting.pop()
            at_leaf = self.feature.take(walks.node) < 0
            row, leaf, part = walks.only(np.flatnonzero(at_leaf))
            for label, shares in enumerate(self.shares[leaf].T):
                total[:, label] += np.bincount(row, part * shares, len(X))
            onward = self._step(X, walks.only(np.flatnonzero(~at_leaf)))
            waiting += [onward.only(run) for run in slices(len(onward.row), 1) if len(onward.row)]
        return total / self.count

    def _step(self, X: np.ndarray, walks: _Walks) -> _Walks:
        """One level down. A row that lacks the value goes down every branch in part."""
        row, node, part = walks
        value, limit = X.take(row * X.shape[1] + self.feature.take(node)), self.threshold.take(node)
        branch, lacking = value > limit, np.isnan(value)
        if (by_category := np.isnan(limit)).any():
            branch = np.where(by_category, np.nan_to_num(value).clip(0, self.branches[node] - 1), branch).astype(int)
        if not lacking.any():
            return _Walks(row, self.first_child.take(node) + branch, part)
        ways = np.where(lacking, self.branches[node], 1)
        row, node, part, branch, lacking = (array.repeat(ways) for array in (*walks, branch, lacking))
        nth = np.arange(len(row)) - (np.cumsum(ways) - ways).repeat(ways)
        child = self.first_child[node] + np.where(lacking, nth, branch)
        part[lacking] *= self.weight[child[lacking]] / self.weight[node[lacking]]
        return _Walks(row, child, part)

    @cached_property
    def _comparisons(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each node's feature, threshold and first child, where a leaf or a test of categories leads to itself."""
        compares = (self.feature >= 0) & ~np.isnan(self.threshold)
        onward = np.where(compares, self.first_child, np.arange(len(compares)))
        threshold = np.where(compares, self.threshold, np.inf)
        return (self.feature * compares).astype(np.uint32), threshold, onward.astype(np.uint32)
