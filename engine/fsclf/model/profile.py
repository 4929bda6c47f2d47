"""What a model remembers of its training rows: enough to know them again, and to tell when new rows differ."""

import zlib
from dataclasses import dataclass

import numpy as np

from fsclf.learning.preparation import quantiles
from fsclf.runtime.chunks import in_chunks, thinned

BINS = 10
MARKED_ROWS, COUNTED_ROWS = 4_000, 100_000  # the most that set the bins' edges, and that are counted in them
LEAST_SCORE_BAND = 0.02  # finer bands would tell a forest's out-of-bag votes from its full vote
USUAL = [0.025, 0.975]


@dataclass(frozen=True)
class Profile:
    rows: int
    digest: int
    typical: np.ndarray  # each feature's median, or commonest category
    usual: np.ndarray  # each feature's low and high end
    edges: np.ndarray  # inner edges by features
    counts: np.ndarray  # features by bins, the missing values last
    score_edges: np.ndarray  # of the positive class's probability
    score_counts: np.ndarray
    scores_are_fresh: bool  # whether new rows of the same population can be expected to score alike

    @classmethod
    def of(cls, X: np.ndarray, levels: np.ndarray, scores: np.ndarray, fresh: bool) -> "Profile":
        marks = quantiles(thinned(X, MARKED_ROWS), [0.5, *USUAL, *np.arange(1, BINS) / BINS])
        edges = marks[3:]
        tied = np.diff(edges, axis=0, append=np.inf) == 0  # a value that fills several bins gets one to itself
        edges = np.where(tied, np.nextafter(edges, -np.inf), edges)
        counts = histogram(thinned(X, COUNTED_ROWS), edges, levels)
        typical = np.where(levels > 0, counts[:, :-1].argmax(axis=1), marks[0])
        bands = np.unique(np.floor(np.quantile(scores, np.arange(1, BINS) / BINS) / LEAST_SCORE_BAND))
        score_edges = (bands + 0.75) * LEAST_SCORE_BAND  # off the round values at which votes fall
        score_counts = np.bincount(np.searchsorted(score_edges, scores), minlength=len(score_edges) + 1)
        return cls(len(X), digest(X), typical, marks[1:3], edges, counts, score_edges, score_counts, fresh)


def histogram(X: np.ndarray, edges: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """For each feature, how many rows fall in each of its bins or categories, and last how many lack a value."""
    width = max(BINS, levels.max()) + 1
    bins = np.zeros(X.shape, np.uint8)
    for edge in edges:
        bins += (edge < X).view(np.uint8)
    places, categorical = bins.astype(np.intp), np.flatnonzero(levels)
    places[:, categorical] = np.nan_to_num(X[:, categorical])
    places[np.isnan(X)] = width - 1
    places += np.arange(len(levels)) * width
    return np.bincount(places.ravel(), minlength=len(levels) * width).reshape(-1, width).astype(np.int32)


def digest(X: np.ndarray) -> int:
    """A sum of the rows' hashes, so that the digests of blocks add up, in any order, to that of the table."""
    keys = np.array([zlib.crc32(b"%d" % at) for at in range(X.shape[1])], np.uint64) * np.uint64(0x9E3779B97F4A7C15)

    def hashes(rows: np.ndarray) -> np.ndarray:
        bits = np.where(np.isnan(rows), np.inf, rows + 0.0).astype(np.float32).view(np.uint32)
        mixed = bits.astype(np.uint64) @ (keys | np.uint64(1))
        return (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9) >> np.uint64(32)

    return int(in_chunks(hashes, X, X.shape[1]).sum())
