"""Decision trees: one of C4.5's, or the many of a forest."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from fsclf.chunks import in_chunks

WALKS_BEFORE_COMPILING = 60_000  # about as long in the interpreter as numba takes to start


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
        walk = _walker.for_work(len(X) * self.count)
        nodes = (self.feature, self.threshold, self.first_child, self.branches, self.weight, self.shares)
        return in_chunks(lambda rows: walk(np.ascontiguousarray(rows), self.count, *nodes), X, X.shape[1] // 2)


def _walk(
    X: np.ndarray,
    count: int,
    feature: np.ndarray,
    threshold: np.ndarray,
    first_child: np.ndarray,
    branches: np.ndarray,
    weight: np.ndarray,
    shares: np.ndarray,
) -> np.ndarray:
    """The mean of the leaves that each row reaches. A row that lacks a value goes down every branch in part."""
    result = np.zeros((len(X), shares.shape[1]))
    waiting, parts = np.empty(len(feature), np.int64), np.empty(len(feature))
    for root in range(count):
        for row in range(len(X)):
            waiting[0], parts[0], pending = root, 1 / count, 1
            while pending:
                pending -= 1
                node, part = waiting[pending], parts[pending]
                while feature[node] >= 0:
                    value, limit = X[row, feature[node]], threshold[node]
                    if value != value:
                        break
                    if limit == limit:
                        node = first_child[node] + int(value > limit)
                    else:
                        node = first_child[node] + min(max(int(value), 0), branches[node] - 1)
                if feature[node] < 0:
                    for label in range(shares.shape[1]):
                        result[row, label] += part * shares[node, label]
                else:
                    for child in range(first_child[node], first_child[node] + branches[node]):
                        waiting[pending], parts[pending] = child, part * weight[child] / weight[node]
                        pending += 1
    return result


class _Walker:
    """`_walk`, interpreted until it has had enough work to be worth compiling."""

    walks = 0
    compiled: Any = None

    def for_work(self, walks: int) -> Callable[..., np.ndarray]:
        self.walks += walks
        if self.compiled is None and self.walks > WALKS_BEFORE_COMPILING:
            import numba

            self.compiled = numba.njit(_walk, nogil=True, error_model="numpy")
            with suppress(RuntimeError):  # nowhere to keep a cache, as under cron with a read-only install
                self.compiled.enable_caching()
        return self.compiled or _walk


_walker = _Walker()
