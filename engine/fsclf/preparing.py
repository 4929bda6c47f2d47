"""Learning how to scale, impute and encode features, from training rows only."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from fsclf.dataset import Dataset
from fsclf.forms.composite import Transform
from fsclf.forms.preparation import Encoding, Ranks, Scaling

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
    transforms: list[Transform] = []
    if scale and not data.derived:
        if scale == "rank":
            transforms.append(_ranking(X, numeric))
            X = transforms[0].transform(X)
        mean, variance = moments(X)
        spread = np.where(numeric & (variance > (1e-12 * mean) ** 2), np.sqrt(variance), 1)
        transforms.append(Scaling(mean * numeric, spread))
        X = transforms[-1].transform(X)
    return Prepared(tuple(transforms), X, np.arange(X.shape[1]))


def encoded(data: Dataset, scale: str | None) -> Prepared:
    """Scaled, then with medians for missing numbers and a column per category."""
    start = scaled(data, scale)
    encoding = Encoding(quantiles(start.X, [0.5])[0], data.columns.levels)
    return Prepared((*start.transforms, encoding), encoding.transform(start.X), encoding.sources)


def quantiles(X: np.ndarray, shares: list[float] | np.ndarray) -> np.ndarray:
    """Quantiles of each column's known values, or 0 if it has none. NumPy's `nanquantile` loops over columns."""
    ordered = np.sort(X[:: len(X) // QUANTILE_ROWS + 1].T)
    places = np.outer(shares, np.maximum((~np.isnan(ordered)).sum(axis=1) - 1, 0))
    below, above = (ordered[np.arange(len(ordered)), at.astype(int)] for at in (np.floor(places), np.ceil(places)))
    return np.nan_to_num(below + (above - below) * (places % 1))


def moments(X: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of each column's known values, or 0 if it has none."""
    weights = np.ones(len(X)) if weights is None else weights
    unknown = np.isnan(X)
    gaps = unknown.any()
    total = np.maximum(weights @ ~unknown if gaps else weights.sum(), 1e-300)
    mean = weights @ (np.where(unknown, 0, X) if gaps else X) / total
    squares = np.square(X - mean)
    squares[unknown] = 0
    return mean, weights @ squares / total


def varies(X: np.ndarray) -> np.ndarray:
    """Which columns have at least two different known values."""
    return np.fmax.reduce(X) > np.fmin.reduce(X)


def _ranking(X: np.ndarray, numeric: np.ndarray) -> Ranks:
    """Ranks as normal scores. Plain ranks would press the few extreme rows of a rare class in among the others."""
    normal = NormalDist()
    scores = np.linspace(-1, 1, RANK_KNOTS) * -normal.inv_cdf(0.5 / min(len(X), RANK_REACH))
    shares = np.array([normal.cdf(score) for score in scores])
    knots = np.ascontiguousarray(quantiles(X[:, numeric], shares).T)
    first = np.maximum.accumulate(np.where(np.diff(knots, prepend=-np.inf) > 0, shares, 0), axis=1)
    last = np.minimum.accumulate(np.where(np.diff(knots, append=np.inf) > 0, shares, 1)[:, ::-1], axis=1)[:, ::-1]
    return Ranks(np.flatnonzero(numeric), knots, np.interp((first + last) / 2, shares, scores))
