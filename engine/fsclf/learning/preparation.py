"""Learning how to scale, impute and encode features, from training rows only.

A special code is no place on its feature's scale, so everything here takes it for a blank.
"""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from fsclf.fitted.composite import Transform
from fsclf.fitted.preparation import Encoding, Ranks, Scaling
from fsclf.fitted.recoding import Flags
from fsclf.runtime.chunks import thinned
from fsclf.tables.dataset import FEW_CATEGORIES, Dataset, is_number, is_special

SCALES = ("rank", "standard")
QUANTILE_ROWS = 20_000
RANK_KNOTS = 33
RANK_REACH = 2_000  # values more extreme than one row in this many are all alike


@dataclass(frozen=True)
class Prepared:
    transforms: tuple[Transform, ...]
    X: np.ndarray  # the training rows after them
    sources: np.ndarray  # the feature behind each column of X


def scaled(data: Dataset, scale: str | None) -> Prepared:
    """Numeric features at mean 0 and variance 1, after ranking them if `scale` says so. The rest is left alone."""
    X, numeric = data.X, data.columns.levels == 0
    sources = np.arange(X.shape[1])
    blanking: tuple[Flags, ...] = ()
    if data.columns.specials:
        blanking = (Flags(np.empty(0, int), np.empty(0)),)
        X = blanking[0].transform(X)
    if not scale or data.derived:
        return Prepared(blanking, X, sources)
    if scale == "standard":
        scaling = _standardising(X, numeric, data.weights)
        return Prepared((*blanking, scaling), scaling.transform(X), sources)

    ranks = _ranking(X, numeric, data.weights)
    X = ranks.transform(X)
    scaling = _standardising(X, numeric, data.weights)
    places = (ranks.places - scaling.centre[numeric, None]) / scaling.spread[numeric, None]  # one pass does both
    return Prepared((*blanking, replace(ranks, places=places)), scaling.transform(X), sources)


def encoded(data: Dataset, scale: str | None) -> Prepared:
    """Scaled, then with medians for missing numbers and a column per category, or per common one of many."""
    start = scaled(data, scale)
    match start.transforms:
        case [*_, Ranks() as ranks]:
            medians = np.zeros(data.X.shape[1])
            medians[ranks.columns] = ranks.places[:, RANK_KNOTS // 2]
        case _:
            medians = quantiles(start.X, [0.5], data.weights)[0]
    encoding = Encoding(medians, np.minimum(data.columns.levels, FEW_CATEGORIES))
    return Prepared((*start.transforms, encoding), encoding.transform(start.X), encoding.sources)


def quantiles(X: np.ndarray, shares: list[float] | np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Quantiles of each column's numbers, or 0 if it has none. NumPy's `nanquantile` loops over columns."""
    values = thinned(X, QUANTILE_ROWS).T.copy()
    values[is_special(values)] = np.nan
    if weights is not None:
        return _weighted_quantiles(values, shares, thinned(weights, QUANTILE_ROWS))
    values.sort()
    values[np.isnan(values[:, 0])] = 0
    has_blanks = np.isnan(values[:, -1]).any()
    known = values.shape[1] - (np.isnan(values).sum(axis=1) if has_blanks else 0)
    fraction, whole = np.modf(np.outer(shares, known - 1))
    at = whole.astype(int) + np.arange(len(values)) * values.shape[1]
    below, above = values.take(at), values.take(at + (fraction > 0))
    return below + (above - below) * fraction


def moments(X: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of each column's numbers, or 0 if it has none."""
    weights = np.ones(len(X)) if weights is None else weights
    known = is_number(X)
    if known.all():
        total = max(weights.sum(), 1e-300)
        mean = weights @ X / total
        deviations = X - mean
    else:
        total = np.maximum(weights @ known, 1e-300)
        mean = weights @ np.where(known, X, 0) / total
        deviations = np.where(known, X - mean, 0)
    return mean, weights @ np.square(deviations, out=deviations) / total


def varies(X: np.ndarray) -> np.ndarray:
    """Which columns have at least two different known values."""
    return np.fmax.reduce(X) > np.fmin.reduce(X)


def _weighted_quantiles(values: np.ndarray, shares: list[float] | np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The quantiles of each row of `values`, as if each value were repeated by its count."""
    order = values.argsort()
    values = np.take_along_axis(values, order, axis=1)
    ends = np.cumsum(np.where(np.isnan(values), 0, counts[order]), axis=1)
    last = np.maximum((~np.isnan(values)).sum(axis=1) - 1, 0)

    def value_at(positions: np.ndarray) -> np.ndarray:
        return values[np.arange(len(values)), np.minimum((ends <= positions[:, None]).sum(axis=1), last)]

    fraction, whole = np.modf(np.outer(shares, np.maximum(ends[:, -1] - 1, 0)))
    below, above = (np.array([value_at(positions) for positions in side]) for side in (whole, whole + 1))
    return np.nan_to_num(below + (above - below) * fraction)


def _standardising(X: np.ndarray, numeric: np.ndarray, weights: np.ndarray | None) -> Scaling:
    mean, variance = moments(X, weights)
    has_spread = numeric & (variance > (1e-12 * mean) ** 2)
    return Scaling(mean * numeric, np.where(has_spread, np.sqrt(variance), 1))


def _ranking(X: np.ndarray, numeric: np.ndarray, weights: np.ndarray | None) -> Ranks:
    """Ranks as normal scores. Plain ranks would press the few extreme rows of a rare class in among the others."""
    normal = NormalDist()
    rows = len(X) if weights is None else max(weights.sum(), 2)
    highest_score = -normal.inv_cdf(0.5 / min(rows, RANK_REACH))
    scores = np.linspace(-1, 1, RANK_KNOTS) * highest_score
    shares = np.array([normal.cdf(score) for score in scores])
    knots = np.ascontiguousarray(quantiles(X, shares, weights).T[numeric])

    places = np.tile(scores, (len(knots), 1))
    has_ties = (knots[:, 1:] == knots[:, :-1]).any(axis=1)
    places[has_ties] = np.interp(_middle_shares(knots[has_ties], shares), shares, scores)
    return Ranks(np.flatnonzero(numeric), knots, places)


def _middle_shares(knots: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """For each knot, the share halfway between those of the first and the last knot of the same value."""
    starts_a_run = np.diff(knots, prepend=-np.inf) > 0
    ends_a_run = np.diff(knots, append=np.inf) > 0
    first = np.maximum.accumulate(np.where(starts_a_run, shares, 0), axis=1)
    last = np.minimum.accumulate(np.where(ends_a_run, shares, 1)[:, ::-1], axis=1)[:, ::-1]
    return (first + last) / 2
