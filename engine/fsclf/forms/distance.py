"""Forms that score a row by its distance to stored points."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsclf.chunks import CELLS, in_chunks

MIN_CHUNK_ROWS = 32


@dataclass(frozen=True)
class Kernel:
    """A weighted sum of Gaussian bumps."""

    points: np.ndarray
    gamma: float
    weights: np.ndarray  # points by outputs
    bias: np.ndarray

    def transform(self, X: np.ndarray) -> np.ndarray:
        return in_chunks(lambda rows: rbf(rows, self.points, self.gamma) @ self.weights, X, _row_cost(self)) + self.bias


def rbf(X: np.ndarray, points: np.ndarray, gamma: float) -> np.ndarray:
    exponent = (2 * gamma * X) @ points.T
    exponent -= gamma * _squared_lengths(X)[:, None]
    exponent -= gamma * _squared_lengths(points)
    return np.exp(np.minimum(exponent, 0, out=exponent), out=exponent)


@dataclass(frozen=True)
class Neighbours:
    """The classes' shares among the k nearest points."""

    points: np.ndarray
    labels: np.ndarray
    k: int

    @cached_property
    def _distance_terms(self) -> np.ndarray:
        """`[x, 1] @ terms` orders the points as their distances from x do."""
        return np.vstack([-2 * self.points.T, _squared_lengths(self.points)])

    def predict_proba(self, X: np.ndarray, skip_nearest: int = 0) -> np.ndarray:
        classes, terms = self.labels.max() + 1, self._distance_terms

        def vote(chunk: np.ndarray) -> np.ndarray:
            rows, votes = np.arange(len(chunk)), np.zeros((len(chunk), classes))
            distances = np.column_stack([chunk, np.ones(len(chunk))]) @ terms
            for turn in range(skip_nearest + self.k):  # several times faster than a partial sort, for a usual k
                nearest = distances.argmin(axis=1)
                distances[rows, nearest] = np.inf
                votes[rows, self.labels[nearest]] += turn >= skip_nearest
            return votes / self.k

        return in_chunks(vote, X, _row_cost(self))


def _row_cost(form: Kernel | Neighbours) -> int:
    return min(len(form.points), CELLS // MIN_CHUNK_ROWS)


def _squared_lengths(X: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", X, X)
