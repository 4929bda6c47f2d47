"""Fitted steps that score a row by its distance to stored points."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsclf.runtime.chunks import CELLS, in_chunks

MIN_CHUNK_ROWS = 32
BUNDLE = 16  # points
FAR = 1e300  # the distance of the dummy points that fill up the last bundle


@dataclass(frozen=True)
class Kernel:
    """A weighted sum of Gaussian bumps."""

    points: np.ndarray
    gamma: float
    weights: np.ndarray  # points by outputs
    bias: np.ndarray

    def transform(self, X: np.ndarray) -> np.ndarray:
        def weighted_sums(rows: np.ndarray) -> np.ndarray:
            return rbf(rows, self.points, self.gamma) @ self.weights

        return in_chunks(weighted_sums, X, _cells_per_row(self.points)) + self.bias


def rbf(X: np.ndarray, points: np.ndarray, gamma: float) -> np.ndarray:
    """exp(-gamma * |x - p|^2) for each row x and point p. The square is multiplied out, to be one matrix product."""
    exponent = (2 * gamma * X) @ points.T
    exponent -= gamma * _squared_lengths(X)[:, None]
    exponent -= gamma * _squared_lengths(points)
    np.minimum(exponent, 0, out=exponent)  # rounding can take a distance below zero
    return np.exp(exponent, out=exponent)


@dataclass(frozen=True)
class Neighbours:
    """The classes' shares among the k nearest points.

    The points are taken in bundles. The k nearest all lie in the k bundles that come nearest, and finding those
    bundles takes one quick pass over the distances.
    """

    points: np.ndarray
    labels: np.ndarray
    k: int

    def predict_proba(self, X: np.ndarray, skip_nearest: int = 0) -> np.ndarray:
        """A training row is its own nearest point, which `skip_nearest=1` leaves out."""
        classes = self.labels.max() + 1
        if not len(X):
            return np.empty((0, classes))
        count = skip_nearest + self.k
        nearest = in_chunks(lambda rows: self._nearest(rows, count), X, _cells_per_row(self.points) // 2)
        votes = self.labels[nearest[:, skip_nearest:]]
        row_and_class = np.arange(len(X))[:, None] * classes + votes
        return np.bincount(row_and_class.ravel(), minlength=len(X) * classes).reshape(-1, classes) / self.k

    def _nearest(self, X: np.ndarray, count: int) -> np.ndarray:
        """The positions of each row's nearest points, the nearest first."""
        distances = np.column_stack([X, np.ones(len(X))]) @ self._distance_terms
        distances = distances.reshape(len(X), BUNDLE, -1)  # rows by places in a bundle by bundles
        near_bundles = np.sort(_take_smallest(distances.min(axis=1), count))
        rows = np.arange(len(X))[:, None]
        candidates = distances[rows, :, near_bundles].reshape(len(X), -1)  # the near bundles, one after another
        which_bundle, place = np.divmod(_take_smallest(candidates, count), BUNDLE)
        return near_bundles[rows, which_bundle] * BUNDLE + place

    @cached_property
    def _distance_terms(self) -> np.ndarray:
        """A matrix for which `[x, 1] @ terms` is |p|^2 - 2 x.p, which ranks the points p as their distances from x do.

        Its columns are the first point of every bundle, then the second of every bundle, and so on.
        """
        points, features = self.points.shape
        bundles = math.ceil(points / BUNDLE)
        terms = np.zeros((bundles * BUNDLE, features + 1))
        terms[:points, :-1] = -2 * self.points
        terms[:points, -1] = _squared_lengths(self.points)
        terms[points:, -1] = FAR
        return terms.reshape(bundles, BUNDLE, features + 1).T.reshape(features + 1, -1)


def _take_smallest(values: np.ndarray, count: int) -> np.ndarray:
    """The positions of each row's smallest values, in order, which it overwrites. For a few, this beats a sort."""
    rows, positions = np.arange(len(values)), []
    for _ in range(min(count, values.shape[1])):
        smallest = values.argmin(axis=1)
        values[rows, smallest] = np.inf
        positions.append(smallest)
    return np.column_stack(positions)


def _cells_per_row(points: np.ndarray) -> int:
    """A distance to each point, but few enough that a chunk has the rows to make a matrix product worthwhile."""
    return min(len(points), CELLS // MIN_CHUNK_ROWS)


def _squared_lengths(X: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", X, X)
