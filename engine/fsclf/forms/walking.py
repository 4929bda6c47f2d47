"""Rows down trees: plain loops, which are interpreted until there has been enough work to be worth compiling."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

import numpy as np

WALKS_BEFORE_COMPILING = 100_000  # about as long in the interpreter as numba takes to start
ABREAST = 16

_walks = 0


def worth_compiling(walks: int) -> bool:
    global _walks
    _walks += walks
    return _walks > WALKS_BEFORE_COMPILING


def interpreted(loop: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    """Python takes single values out of a memory view several times faster than out of an array."""
    return lambda *arrays: loop(*(array.data for array in arrays))


@cache
def compiled(loop: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    import numba

    function = numba.njit(loop, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # nowhere to keep a cache, as under cron with a read-only install
        function.enable_caching()
    return function


def run_ahead(X: np.ndarray, count: int, feature: np.ndarray, threshold: np.ndarray, onward: np.ndarray) -> np.ndarray:
    """How far comparisons alone take each row in each tree, as trees by rows.

    Rows step abreast, so that the processor neither waits for one nor guesses its way. A missing value stops a row.
    """
    reached = np.empty((count, len(X)), np.uint32)
    for root in range(count):
        reached[root] = root
        for start in range(0, len(X), ABREAST):
            rows, nodes, moved = X[start : start + ABREAST], reached[root, start : start + ABREAST], True
            while moved:
                moved = False
                for row in range(len(rows)):
                    node = nodes[row]
                    value = rows[row, feature[node]]
                    if value == value:
                        nodes[row] = onward[node] + np.uint32(value > threshold[node])
                        moved |= nodes[row] != node
    return reached


def finish(
    X: np.ndarray,
    reached: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    first_child: np.ndarray,
    branches: np.ndarray,
    weight: np.ndarray,
    shares: np.ndarray,
) -> np.ndarray:
    """The mean of the leaves that rows come to from there. A row that lacks a value goes down every branch in part."""
    result = np.zeros((len(X), shares.shape[1]))
    waiting, parts = np.empty(len(feature), np.int64), np.empty(len(feature))
    for tree in range(len(reached)):
        for row in range(len(X)):
            waiting[0], parts[0], pending = reached[tree, row], 1.0, 1
            while pending:
                pending -= 1
                node, part = waiting[pending], parts[pending]
                while feature[node] >= 0:
                    value, limit = X[row, feature[node]], threshold[node]
                    if value != value:
                        break
                    branch = int(value > limit) if limit == limit else min(max(int(value), 0), branches[node] - 1)
                    node = first_child[node] + branch
                if feature[node] < 0:
                    for label in range(shares.shape[1]):
                        result[row, label] += part * shares[node, label]
                else:
                    for child in range(first_child[node], first_child[node] + branches[node]):
                        waiting[pending], parts[pending] = child, part * weight[child] / weight[node]
                        pending += 1
    return result / len(reached)
