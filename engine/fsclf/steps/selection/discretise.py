"""Fayyad and Irani's recursive splitting of numeric features against the class, by Weka's rules.

All features are sorted at once, and every interval that is still open is split in the same round.
"""

import numpy as np

TIE = 1e-12


def n_log_n(count: int) -> np.ndarray:
    """A table of n log2 n, so that entropies of counts need no logarithms."""
    n = np.arange(count + 1, dtype=float)
    return n * np.log2(np.maximum(n, 1))


def find_cuts(values: np.ndarray, y: np.ndarray, classes: int, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cuts of each row of `values`, as the row of each cut and its value, in order of both."""
    features, rows = values.shape
    values = np.where(np.isnan(values), np.inf, values)  # missing values sort last and take no part
    order = np.argsort(values)
    labels = y.astype(np.int16)[order].ravel()
    order += np.arange(features)[:, None] * rows
    ordered = values.take(order.ravel())

    # Position i lies between ordered[i - 1] and ordered[i]. Counts up to it run on through all the features.
    rises = np.concatenate([[True], ordered[1:] != ordered[:-1], [True]])
    rises_before = np.concatenate([[0], np.cumsum(rises, dtype=np.int32)], dtype=np.int32)
    counts_before = np.zeros((classes, len(ordered) + 1), np.int32)
    for label in range(classes):
        np.cumsum(labels == label, dtype=np.int32, out=counts_before[label, 1:])
    # The best cut never parts two lone values of one class.
    candidates = 1 + np.flatnonzero(rises[1:-1] & ((labels[1:] != labels[:-1]) | ~rises[:-2] | ~rises[2:]))

    low = np.arange(features) * rows
    high = low + (values < np.inf).sum(axis=1)
    cuts = [np.empty(0, int)]
    while len(low):
        first, last = np.searchsorted(candidates, low, "right"), np.searchsorted(candidates, high)
        low, high, first, sizes = (part[last > first] for part in (low, high, first, last - first))
        if not len(low):
            break
        best = _best_cuts(counts_before, candidates, low, high, first, sizes, table)
        left, right = counts_before[:, best] - counts_before[:, low], counts_before[:, high] - counts_before[:, best]
        accepted = _worth_it(left, right, rises_before[high] - rises_before[low + 1], table)
        cuts.append(best[accepted])
        low, high = np.append(low[accepted], cuts[-1]), np.append(cuts[-1], high[accepted])
    found = np.sort(np.concatenate(cuts))
    middle = (ordered[found - 1] + ordered[found]) / 2
    return found // rows, np.where(middle < ordered[found], middle, ordered[found - 1])


def _best_cuts(
    counts_before: np.ndarray,
    candidates: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    first: np.ndarray,
    sizes: np.ndarray,
    table: np.ndarray,
) -> np.ndarray:
    """In each interval, the lowest of the cuts that leave the least class entropy."""
    starts = np.cumsum(sizes) - sizes
    at = candidates[np.arange(sizes.sum()) + np.repeat(first - starts, sizes)]
    bits = table[at - np.repeat(low, sizes)] + table[np.repeat(high, sizes) - at]
    for before in counts_before:
        here = before[at]
        bits -= table.take(here - np.repeat(before[low], sizes)) + table.take(np.repeat(before[high], sizes) - here)
    least = np.flatnonzero(bits <= np.repeat(np.minimum.reduceat(bits, starts) + TIE * (high - low), sizes))
    return at[least[np.searchsorted(least, starts)]]


def _worth_it(left: np.ndarray, right: np.ndarray, choices: np.ndarray, table: np.ndarray) -> np.ndarray:
    """The minimum description length test. Weka charges for the distinct cuts on offer, not for every row."""
    sides = np.array([left + right, left, right])
    rows, present = sides.sum(axis=1), (sides > 0).sum(axis=1)
    bits = table[rows] - table[sides].sum(axis=1)
    gain, code = bits[0] - bits[1] - bits[2], present * bits / rows
    outcomes = present[0] * np.log2(3) + np.log2(1 - 2 * 3.0 ** -present[0])
    return (gain > TIE) & (gain > np.log2(choices) + outcomes - code[0] + code[1] + code[2])
