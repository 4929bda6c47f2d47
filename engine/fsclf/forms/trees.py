"""Decision trees: one of C4.5's, or the many of a forest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsclf.chunks import in_chunks
from fsclf.forms.walking import compiled, finish, interpreted, run_ahead, worth_compiling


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
        nodes = (self.feature, self.threshold, self.first_child, self.branches, self.weight, self.shares)
        if not worth_compiling(len(X) * self.count):
            return interpreted(finish)(X, np.arange(self.count)[:, None].repeat(len(X), axis=1), *nodes)

        def walk(rows: np.ndarray) -> np.ndarray:
            rows = np.ascontiguousarray(rows)
            return compiled(finish)(rows, compiled(run_ahead)(rows, self.count, *self._comparisons), *nodes)

        return in_chunks(walk, X, max(X.shape[1], self.count))

    @cached_property
    def _comparisons(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each node's feature, threshold and first child, where a leaf or a test of categories leads to itself."""
        compares = (self.feature >= 0) & ~np.isnan(self.threshold)
        onward = np.where(compares, self.first_child, np.arange(len(compares)))
        threshold = np.where(compares, self.threshold, np.inf)
        return (self.feature * compares).astype(np.uint32), threshold, onward.astype(np.uint32)
