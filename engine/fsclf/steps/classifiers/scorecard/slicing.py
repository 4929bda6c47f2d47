"""Cutting each feature into thin slices, which the fit later joins into a few bins. No label is used here."""

import math

import numpy as np

from fsclf.fitted.scorecard import Binning
from fsclf.tables.dataset import Dataset, is_special

SLICES = 24
# The shares of the rows at which a feature is cut. The ends are cut finer, as risk often gathers there.
SHARES = np.concatenate([[0.01, 0.02], np.arange(1, SLICES) / SLICES, [0.98, 0.99]])
LEEWAY = 0.005  # an edge may pass this share of the rows to reach a rounder number


def thin_slices(data: Dataset, feature: int) -> Binning:
    """A bin for each category or narrow interval, for each special code, and for blanks."""
    if categories := data.columns.levels[feature]:
        return Binning(None, np.arange(categories + 1))
    values = np.ascontiguousarray(data.X[:, feature])
    on_scale = ~np.isnan(values) & ~is_special(values)
    if data.weights is None:
        distinct, weights = np.unique(values[on_scale], return_counts=True)
    else:
        distinct, which = np.unique(values[on_scale], return_inverse=True)
        weights = np.bincount(which, data.weights[on_scale])
    edges = _edges(distinct, weights)
    specials = data.columns.specials.get(data.columns.names[feature], ())
    return Binning(edges, np.arange(len(edges) + len(specials) + 2))


def _edges(distinct: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Round numbers between distinct values, near the quantiles."""
    if len(distinct) < 2:
        return np.empty(0)
    share_up_to = np.cumsum(weights) / weights.sum()
    gaps = np.arange(len(distinct) - 1)  # each is known by the value below it
    if len(distinct) > SLICES:
        gaps = np.unique(np.interp(SHARES, share_up_to[:-1], gaps).round().astype(int))
    furthest = np.searchsorted(share_up_to[:-1], share_up_to[gaps] + LEEWAY)
    furthest = np.minimum(furthest, np.append(gaps[1:], len(distinct) - 1))
    return np.array([_roundest(low, high) for low, high in zip(distinct[gaps].tolist(), distinct[furthest].tolist())])


def _roundest(low: float, high: float) -> float:
    """The number of fewest digits that is above `low`, and not above `high`."""
    if low < 0 <= high:
        return 0.0
    first_digit = -math.floor(math.log10(max(abs(low), abs(high))))
    for digits in range(first_digit, first_digit + 15):
        for rounded in (round((low + high) / 2, digits), round(high, digits)):
            if low < rounded <= high:
                return rounded
    return high
