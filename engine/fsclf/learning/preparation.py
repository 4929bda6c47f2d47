"""Learning how to scale, impute and encode features, from training rows only."""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from fsclf.fitted.composite import Transform
from fsclf.fitted.preparation import Encoding, Ranks, Scaling
from fsclf.runtime.chunks import thinned
from fsclf.tables.dataset import Dataset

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
    if not scale or data.derived:
        return Prepared((), X, sources)
    if scale == "standard":
        scaling = _standardising(X, numeric)
        return Prepared((scaling,), scaling.transform(X), sources)
    ranks = _ranking(X, numeric)
    scaling = _standardising(X := ranks.transform(X), numeric)
    places = (ranks.places - scaling.centre[numeric, None]) / scaling.spread[numeric, None]  # one pass does both
    return Prepared((replace(ranks, places=places),), scaling.transform(X), sources)


def encoded(data: Dataset, scale: str | None) -> Prepared:
    """Scaled, then with medians for missing numbers and a column per category."""
    start, medians = scaled(data, scale), np.zeros(data.X.shape[1])
    match start.transforms:
        case [Ranks() as ranks]:
            medians[ranks.columns] = ranks.places[:, RANK_KNOTS // 2]
        case _:
            medians = quantiles(start.X, [0.5])[0]
    encoding = Encoding(medians, data.columns.levels)
    return Prepared((*start.transforms, encoding), encoding.transform(start.X), encoding.sources)


def quantiles(X: np.ndarray, shares: list[float] | np.ndarray) -> np.ndarray:
    """Quantiles of each column's known values, or 0 if it has none. NumPy's `nanquantile` loops over columns."""
    ordered = thinned(X, QUANTILE_ROWS).T.copy()
    ordered.sort()
    ordered[np.isnan(ordered[:, 0])] = 0
    gaps = np.isnan(ordered[:, -1]).any()
    known = ordered.shape[1] - (np.isnan(ordered).sum(axis=1) if gaps else 0)
    fraction, whole = np.modf(np.outer(shares, known - 1))
    at = whole.astype(int) + np.arange(len(ordered)) * ordered.shape[1]
    below, above = ordered.take(at), ordered.take(at + (fraction > 0))
    return below + (above - below) * fraction


def moments(X: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of each column's known values, or 0 if it has none."""
    weights = np.ones(len(X)) if weights is None else weights
    unknown = np.isnan(X)
    gaps = unknown.any()
    total = np.maximum(weights @ ~unknown if gaps else weights.sum(), 1e-300)
    mean = weights @ (np.where(unknown, 0, X) if gaps else X) / total
    deviations = np.where(unknown, 0, X - mean) if gaps else X - mean
    return mean, weights @ np.square(deviations, out=deviations) / total


def varies(X: np.ndarray) -> np.ndarray:
    """Which columns have at least two different known values."""
    return np.fmax.reduce(X) > np.fmin.reduce(X)


def _standardising(X: np.ndarray, numeric: np.ndarray) -> Scaling:
    mean, variance = moments(X)
    return Scaling(mean * numeric, np.where(numeric & (variance > (1e-12 * mean) ** 2), np.sqrt(variance), 1))


def _ranking(X: np.ndarray, numeric: np.ndarray) -> Ranks:
    """Ranks as normal scores. Plain ranks would press the few extreme rows of a rare class in among the others."""
    normal = NormalDist()
    scores = np.linspace(-1, 1, RANK_KNOTS) * -normal.inv_cdf(0.5 / min(len(X), RANK_REACH))
    shares = np.array([normal.cdf(score) for score in scores])
    knots = np.ascontiguousarray(quantiles(X, shares).T[numeric])
    places, tied = np.tile(scores, (len(knots), 1)), (knots[:, 1:] == knots[:, :-1]).any(axis=1)
    first = np.maximum.accumulate(np.where(np.diff(knots[tied], prepend=-np.inf) > 0, shares, 0), axis=1)
    last = np.minimum.accumulate(np.where(np.diff(knots[tied], append=np.inf) > 0, shares, 1)[:, ::-1], axis=1)[:, ::-1]
    places[tied] = np.interp((first + last) / 2, shares, scores)
    return Ranks(np.flatnonzero(numeric), knots, places)
