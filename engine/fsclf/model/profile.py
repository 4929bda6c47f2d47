"""What a model remembers of its training rows: enough to know them again, and to tell when new rows differ."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fsclf.learning.preparation import quantiles
from fsclf.model.extent import SAMPLED_ROWS, Extent
from fsclf.model.fingerprints import Fingerprints, digest, row_hashes
from fsclf.runtime.chunks import thinned
from fsclf.tables.dataset import Columns, is_special, special_value

BINS = 10
COUNTED_ROWS = 100_000
LEAST_SCORE_BAND = 0.02  # finer bands would tell a forest's out-of-bag votes from its full vote
USUAL = [0.025, 0.975]


class Scored(NamedTuple):
    """Some of the training rows, with their probabilities of the positive class."""

    rows: np.ndarray
    scores: np.ndarray
    fresh: bool  # whether new rows of the same population can be expected to score alike


@dataclass(frozen=True)
class Profile:
    rows: int
    digest: int  # of the rows
    typical: np.ndarray  # each feature's median, or commonest category
    usual: np.ndarray  # the ends of the middle 95% of each feature
    edges: np.ndarray  # between the bins, by features
    counts: np.ndarray  # features by bins, the missing values last
    score_edges: np.ndarray  # of the positive class's probability
    score_counts: np.ndarray
    scores_are_fresh: bool  # whether new rows of the same population can be expected to score alike
    extent: Extent | None = None  # this and the next are absent from models of format 1
    fingerprints: Fingerprints | None = None

    @classmethod
    def of(cls, X: np.ndarray, columns: Columns, weights: np.ndarray, scored: Scored) -> "Profile":
        """The `weights` say how much of the population each row stands for. The histograms are the population's."""
        marks = quantiles(thinned(X, SAMPLED_ROWS), [0.5, *USUAL, *np.arange(1, BINS) / BINS])
        medians, usual, deciles = marks[0], marks[1:3], marks[3:]
        extent = Extent.of(measurements(X, columns), usual)

        edges = _bin_edges(deciles, extent.ends)
        counts = histogram(thinned(X, COUNTED_ROWS), edges, columns, as_rows(thinned(weights, COUNTED_ROWS)))
        typical = np.where(columns.levels > 0, counts[:, :-1].argmax(axis=1), medians)

        bands = np.unique(np.floor(np.quantile(scored.scores, np.arange(1, BINS) / BINS) / LEAST_SCORE_BAND))
        score_edges = (bands + 0.75) * LEAST_SCORE_BAND  # off the round values at which votes fall
        score_counts = score_histogram(scored.scores, score_edges, as_rows(weights[scored.rows]))

        hashes = row_hashes(X)
        histograms = edges, counts, score_edges, score_counts
        return cls(len(X), digest(hashes), typical, usual, *histograms, scored.fresh, extent, Fingerprints.of(hashes))

    @cached_property
    def missing_shares(self) -> np.ndarray:
        """The share of the training rows in which each feature was blank."""
        return self.counts[:, -1] / self.counts.sum(axis=1)


def measurements(X: np.ndarray, columns: Columns) -> np.ndarray:
    """The values that lie on a fixed scale, with NaN for categories, special codes and dates, which move on."""
    if columns.specials:
        X = np.where(is_special(X), np.nan, X)
    unscaled = (columns.levels > 0) | is_date(columns)
    return np.where(unscaled, np.nan, X) if unscaled.any() else X


def is_date(columns: Columns) -> np.ndarray:
    return np.isin(columns.names, list(columns.dates)) if columns.dates else np.zeros(len(columns.names), bool)


def as_rows(weights: np.ndarray) -> np.ndarray:
    """Weights that add up to the number of equal rows that would be as much evidence (Kish's effective size)."""
    return weights * (weights.sum() / (weights @ weights or 1))


def histogram(X: np.ndarray, edges: np.ndarray, columns: Columns, weights: np.ndarray) -> np.ndarray:
    """For each feature, how many rows fall in each bin and then have each special code, or else have each category.

    The last count is of the rows that lack a value.
    """
    features, bins = len(columns.names), len(edges) + 1
    codes = max(map(len, columns.specials.values()), default=0)
    width = max(bins + codes, columns.levels.max()) + 1

    passed = np.zeros(X.shape, np.uint8)
    for edge in edges:
        passed += (edge < X).view(np.uint8)
    places = passed.astype(np.intp)
    if codes:
        special = is_special(X)
        places[special] = bins - 1 + np.rint(X[special] / special_value(0))
    categorical = np.flatnonzero(columns.levels)
    places[:, categorical] = np.nan_to_num(X[:, categorical])
    places[np.isnan(X)] = width - 1

    places += np.arange(features) * width
    if (weights == 1).all():
        return np.bincount(places.ravel(), minlength=features * width).reshape(-1, width).astype(np.int32)
    return np.bincount(places.ravel(), weights.repeat(features), features * width).reshape(-1, width)


def score_histogram(scores: np.ndarray, edges: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.bincount(np.searchsorted(edges, scores), weights, len(edges) + 1)


def _bin_edges(deciles: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The deciles, between two edges that give values beyond the training range a bin on each side."""
    tied = np.diff(deciles, axis=0, append=np.inf) == 0  # a value that fills several bins gets one to itself
    inner = np.where(tied, np.nextafter(deciles, -np.inf), deciles)
    below = np.nan_to_num(np.nextafter(ends[0], -np.inf), nan=-np.inf)
    above = np.nan_to_num(ends[1], nan=np.inf)
    return np.vstack([below, inner, above])
