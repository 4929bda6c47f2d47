"""The population stability index (PSI), a test of whether two samples differ by more than chance, and how they do."""

from collections.abc import Sequence

import numpy as np

LEAST_MOVE = 0.01  # of the rows; a smaller one is given no direction


def stability(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The PSI of each pair of histograms, and the chance that samples of one population differ as much (a G-test)."""
    from scipy.special import chdtrc, rel_entr

    rows_before, rows_after = before.sum(axis=1, keepdims=True), after.sum(axis=1, keepdims=True)
    pooled = (before + after) / (rows_before + rows_after)
    bins = (pooled > 0).sum(axis=1, keepdims=True)

    # Half a row a bin, shared out as all the rows are, keeps the logarithm of an empty bin finite.
    old = (before + pooled * bins / 2) / (rows_before + bins / 2)
    new = (after + pooled * bins / 2) / (rows_after + bins / 2)
    psi = (rel_entr(old, new) + rel_entr(new, old)).sum(axis=1)

    g = 2 * (rel_entr(before, rows_before * pooled) + rel_entr(after, rows_after * pooled)).sum(axis=1)
    degrees_of_freedom = np.maximum(bins[:, 0] - 1, 1)
    return np.array([psi, chdtrc(degrees_of_freedom, np.maximum(g, 0))])


def direction(before: np.ndarray, after: np.ndarray, bins: int, names: Sequence[str]) -> str | None:
    """The main way in which one histogram differs from another, in a word or two.

    Each has so many ordered `bins`, then a count for each of the `names` (categories or special codes), and last the
    count of missing values.
    """
    gains = after / after.sum() - before / before.sum()
    moves = {f"more {name}": gain for name, gain in zip(names, gains[bins:])}
    moves |= {"more missing": gains[-1], "fewer missing": -gains[-1]}
    if before[:bins].any() and after[:bins].any():
        old, new = before[:bins] / before[:bins].sum(), after[:bins] / after[:bins].sum()
        known = min(before[:bins].sum() / before.sum(), after[:bins].sum() / after.sum())
        # At each edge, the share of the rows that have crossed it upwards.
        crossed = known * np.cumsum(old - new)
        moves |= {"up": crossed.max(), "down": -crossed.min()}
        if min(moves["up"], moves["down"]) > max(moves["up"], moves["down"]) / 2:
            spread = "wider" if crossed.argmin() < crossed.argmax() else "narrower"
            moves[spread] = moves["up"] + moves["down"]
    largest = max(moves, key=moves.__getitem__)
    return largest if moves[largest] >= LEAST_MOVE else None
