"""How C4.5 chooses a test: the best gain ratio among the splits of at least average gain."""

from typing import NamedTuple

import numpy as np

from fsclf.runtime.chunks import in_chunks

SMALL = 1e-6  # differences below this are ties, as in Weka
DISTINCT = 1e-5  # no threshold parts two values that are closer than this
MANY_CATEGORIES = 0.3  # of the rows; such a feature's gain is left out of the average


class Test(NamedTuple):
    feature: int
    threshold: float  # NaN for a branch per category


def best_test(X: np.ndarray, mass: np.ndarray, levels: np.ndarray, least: int, all_rows: float) -> Test | None:
    """The test for a node, or None if no split gains anything.

    `mass` is classes by rows, with each row's weight under its own class. Two branches must have `least` rows.
    """
    found = np.full((len(levels), 3), np.nan)  # gain, gain ratio and threshold; NaN for a feature that cannot split
    numeric = np.flatnonzero(levels == 0)
    if len(numeric):
        found[numeric] = in_chunks(lambda features: _numeric(X[:, features].T, mass, least), numeric, mass.size)
    if len(categorical := np.flatnonzero(levels)):
        found[categorical, :2] = _categorical(X[:, categorical].T, mass, levels.max(), least)
    gain, gain_ratio, threshold = found.T
    many = levels >= MANY_CATEGORIES * all_rows - SMALL
    averaged = ~np.isnan(gain) & (~many | many.all())
    if not averaged.any():
        return None
    merit = np.where(gain >= gain[averaged].mean() - 1e-3, gain_ratio, 0)
    best = int(np.argmax(merit >= merit.max() - SMALL))
    return Test(best, threshold[best]) if merit[best] > SMALL else None


def _numeric(values: np.ndarray, mass: np.ndarray, least: int) -> np.ndarray:
    """For each row of `values`, which is a feature, the gain, gain ratio and threshold of its best cut."""
    total, features = mass.sum(), np.arange(len(values))
    values = np.ascontiguousarray(np.where(np.isnan(values), np.inf, values))
    order = np.argsort(values)
    ordered = values[features[:, None], order]
    known = ordered < np.inf
    below = np.cumsum(mass[:, order] * known, axis=2)  # classes by features by cuts
    whole, below = below[:, :, -1:], below[:, :, :-1]
    size, size_below = whole.sum(axis=0), below.sum(axis=0)

    fewest = np.maximum(np.minimum(0.1 * size / len(mass), 25), least) - SMALL
    allowed = (ordered[:, :-1] + DISTINCT < ordered[:, 1:]) & known[:, 1:]
    allowed &= (size_below >= fewest) & (size - size_below >= fewest)
    left = below[:, allowed]
    remaining = np.full(allowed.shape, np.inf)
    remaining[allowed] = _bits(left) + _bits(np.repeat(whole[:, :, 0], allowed.sum(axis=1), axis=1) - left)
    cut = np.argmax(remaining <= remaining.min(axis=1, keepdims=True) + SMALL * total, axis=1)

    # A threshold is chosen among many, and the gain pays for naming it.
    gain = (_bits(whole)[:, 0] - remaining[features, cut] - np.log2(np.maximum(allowed.sum(axis=1), 1))) / total
    gain[gain < SMALL] = np.nan
    first = size_below[features, cut]
    branch_sizes = np.array([first, size[:, 0] - first, total - size[:, 0]])
    return np.column_stack(
        [gain, _gain_ratio(gain, branch_sizes), (ordered[features, cut] + ordered[features, cut + 1]) / 2]
    )


def _categorical(values: np.ndarray, mass: np.ndarray, width: int, least: int) -> np.ndarray:
    """For each row of `values`, which is a feature, the gain and gain ratio of a branch per category."""
    cells = np.where(np.isnan(values), width, values).astype(int) * len(values) + np.arange(len(values))[:, None]
    counts = np.array(
        [np.bincount(cells.ravel(), np.tile(row, len(values)), (width + 1) * len(values)) for row in mass]
    )
    counts = counts.reshape(len(mass), width + 1, len(values))  # classes by categories, then missing, by features
    known, branch_sizes = counts[:, :-1], counts.sum(axis=0)
    gain = (_bits(known.sum(axis=1)) - _bits(known).sum(axis=0)) / mass.sum()
    gain[(branch_sizes[:-1] >= least - SMALL).sum(axis=0) < 2] = np.nan
    return np.column_stack([gain, _gain_ratio(gain, branch_sizes)])


def _gain_ratio(gain: np.ndarray, branch_sizes: np.ndarray) -> np.ndarray:
    return gain * branch_sizes.sum(axis=0) / np.maximum(_bits(branch_sizes), SMALL)


def _bits(counts: np.ndarray) -> np.ndarray:
    """Entropy times weight, along the first axis."""
    return _n_log_n(counts.sum(axis=0)) - _n_log_n(counts).sum(axis=0)


def _n_log_n(counts: np.ndarray) -> np.ndarray:
    return counts * np.log2(np.where(counts < SMALL, 1, counts))
