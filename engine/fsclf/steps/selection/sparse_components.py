"""Sparse principal components, after Zou, Hastie and Tibshirani (2006).

With G the correlation matrix, A starts at its top eigenvectors and two steps alternate:

    b_j = argmin (a_j - b)' G (a_j - b) + ridge |b|^2 + penalty_j |b|_1        A = U V' from the SVD of G B

For a wide block the first step is its limit under an infinite ridge, a soft threshold, and G is never formed.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsclf.learning.algebra import principal_axes
from fsclf.steps.selection.active_set import minimise_quadratic

WIDE = 300  # columns
PATH_STEPS = 50


@dataclass(frozen=True)
class SparseProblem:
    """The columns of A are called directions here, and those of B coefficients, or loadings once at unit length."""

    root: np.ndarray  # any matrix with root' root = G, such as the standardised rows
    ridge: float  # infinite for the soft threshold
    relative: bool = False  # whether a penalty is a share of the one that would leave its component empty

    @classmethod
    def of(cls, Z: np.ndarray, ridge: float) -> "SparseProblem":
        if Z.shape[1] > WIDE:
            ridge = np.inf
        return cls(Z, ridge) if len(Z) < Z.shape[1] else cls.of_correlations(Z.T @ Z, ridge)

    @classmethod
    def of_correlations(cls, G: np.ndarray, ridge: float) -> "SparseProblem":
        values, vectors = np.linalg.eigh(G)
        return cls((vectors * np.sqrt(np.maximum(values, 0))).T, ridge)

    def principal_directions(self, components: int) -> np.ndarray:
        """The top eigenvectors of G, or as many of them as have any variance."""
        squares, axes = principal_axes(self.root)
        return axes[:, : min(components, int((squares > 1e-9).sum()))]

    def alternate(
        self, directions: np.ndarray, penalties: np.ndarray, tolerance: float, rounds: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The loadings once they have settled, and the directions that they were regressed on."""
        coefficients, loadings = np.zeros(directions.shape), directions
        for _ in range(rounds):
            coefficients = self._regress(directions, penalties, coefficients)
            previous, loadings = loadings, coefficients / np.maximum(np.linalg.norm(coefficients, axis=0), 1e-300)
            changes = [np.abs(loadings - sign * previous).max(axis=0) for sign in (1, -1)]  # a sign means nothing
            if np.min(changes, axis=0).max() < tolerance:
                break
            left, _, right = np.linalg.svd(self._times_g(coefficients), full_matrices=False)
            directions = left @ right
        return loadings, directions

    def entry_penalties(self, directions: np.ndarray) -> np.ndarray:
        """The selection path: the largest relative penalty at which each loading is not zero."""
        if self.ridge == np.inf:
            sizes = np.abs(self._times_g(directions))
            return sizes / sizes.max(axis=0)
        entries, coefficients = np.zeros((2, *directions.shape))
        for share in np.arange(PATH_STEPS, 0, -1) / PATH_STEPS:
            coefficients = self._regress(directions, np.full(directions.shape[1], share), coefficients)
            entries[(coefficients != 0) & (entries == 0)] = share
        return entries

    def adjusted_variance(self, loadings: np.ndarray) -> np.ndarray:
        """Each component's share of the variance, less what the earlier ones explain of it."""
        triangle = np.linalg.qr(self.root @ loadings, "r")
        return np.square(np.diag(triangle)) / np.square(self.root).sum()

    def _regress(self, directions: np.ndarray, penalties: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """The elastic net of each direction, searched for from its column of `starts`."""
        covariances = self._times_g(directions)
        thresholds = penalties * np.abs(covariances).max(axis=0) if self.relative else penalties / 2
        if self.ridge == np.inf:
            return np.sign(covariances) * np.maximum(np.abs(covariances) - thresholds, 0)
        components = zip(covariances.T, thresholds, starts.T)
        return np.transpose([minimise_quadratic(self._hessian, *component) for component in components])

    def _times_g(self, matrix: np.ndarray) -> np.ndarray:
        return self.root.T @ (self.root @ matrix)

    @cached_property
    def _hessian(self) -> np.ndarray:
        return self.root.T @ self.root + self.ridge * np.eye(self.root.shape[1])
