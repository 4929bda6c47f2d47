"""Forms that score a row by its distance to stored points."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsclf.runtime.chunks import CELLS, in_chunks

MIN_CHUNK_ROWS = 32
BUNDLE = 16  # points
FAR = 1e300  # the distance of those that fill up the last bundle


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
        """`[x, 1] @ terms` orders the points as their distances from x do: each bundle's first, then its second..."""
        terms = np.zeros((-(-len(self.points) // BUNDLE) * BUNDLE, self.points.shape[1] + 1))
        terms[:, -1] = FAR
        terms[: len(self.points), :-1], terms[: len(self.points), -1] = -2 * self.points, _squared_lengths(self.points)
        by_bundle = terms.reshape(-1, BUNDLE, terms.shape[1])
        return by_bundle.T.reshape(terms.shape[1], -1)

    def predict_proba(self, X: np.ndarray, skip_nearest: int = 0) -> np.ndarray:
        count = skip_nearest + self.k

        def nearest(rows: np.ndarray) -> np.ndarray:
            """The k nearest points are all in the k bundles that come nearest, which one pass finds."""
            distances = np.column_stack([rows, np.ones(len(rows))]) @ self._distance_terms
            distances = distances.reshape(len(rows), BUNDLE, -1)  # rows by place in a bundle by bundles
            bundles = np.sort(_least(distances.min(axis=1), count))
            each = np.arange(len(rows))[:, None]
            candidates = distances[each, :, bundles]  # rows by near bundles by place
            bundle, place = np.divmod(_least(candidates.reshape(len(rows), -1), count), BUNDLE)
            return bundles[each, bundle] * BUNDLE + place

        neighbours = in_chunks(nearest, X, _row_cost(self) // 2) if len(X) else np.empty((0, count), int)
        classes = self.labels.max() + 1
        votes = self.labels[neighbours[:, skip_nearest:]] + np.arange(len(X))[:, None] * classes
        return np.bincount(votes.ravel(), minlength=len(X) * classes).reshape(-1, classes) / self.k


def _least(values: np.ndarray, count: int) -> np.ndarray:
    """Where each row's smallest values are, in order, which are struck out. For a few, this beats a partial sort."""
    rows, found = np.arange(len(values)), []
    for _ in range(min(count, values.shape[1])):
        found.append(values.argmin(axis=1))
        values[rows, found[-1]] = np.inf
    return np.column_stack(found)


def _row_cost(form: Kernel | Neighbours) -> int:
    return min(len(form.points), CELLS // MIN_CHUNK_ROWS)


def _squared_lengths(X: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", X, X)
