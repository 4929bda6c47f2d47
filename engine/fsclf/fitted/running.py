"""A compiled head start down many trees, which numba takes half a second to provide."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache

import numpy as np

WALKS_BEFORE_COMPILING = 1_500_000  # NumPy makes about as many in that time
ABREAST = 16

_walks = 0


def worth_compiling(walks: int) -> bool:
    """Whether this process, with so many more walks to make, has had enough of them."""
    global _walks
    _walks += walks
    return _walks > WALKS_BEFORE_COMPILING


@cache
def compiled() -> Callable[..., np.ndarray]:
    import numba

    function = numba.njit(_run_ahead, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # nowhere to keep a cache, as under cron with a read-only install
        function.enable_caching()
    return function


def _run_ahead(X: np.ndarray, count: int, feature: np.ndarray, threshold: np.ndarray, onward: np.ndarray) -> np.ndarray:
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
