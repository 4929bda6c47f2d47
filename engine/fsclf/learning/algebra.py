"""The linear algebra that steps share: principal axes, and ridge regression with or without a Gaussian kernel."""

from collections.abc import Callable

import numpy as np

from fsclf.fitted.distance import Kernel, rbf
from fsclf.fitted.linear import Linear
from fsclf.learning.preparation import moments
from fsclf.runtime.chunks import slices
from fsclf.runtime.parallel import in_threads

LANDMARKS = 1_000


def usual_gamma(X: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The inverse of the total variance."""
    return 1 / (float(moments(X, weights)[1].sum()) or 1)


def principal_axes(centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sums of squares along the principal axes, largest first, and the axes as columns."""
    wide = centred.shape[1] > len(centred)
    squares, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    squares, vectors = np.maximum(squares[::-1], 1e-12), vectors[:, ::-1]
    return squares, centred.T @ vectors / np.sqrt(squares) if wide else vectors


def landmarks(X: np.ndarray, weights: np.ndarray, seed: int) -> np.ndarray:
    """All rows, or a sample drawn by weight."""
    if len(X) <= LANDMARKS:
        return X
    return X[np.random.default_rng(seed).choice(len(X), LANDMARKS, replace=False, p=weights / weights.sum())]


def in_row_span(fit: Callable[[np.ndarray], Linear], X: np.ndarray) -> Linear:
    """`fit(X)` for a fit under a ridge, whose weights lie in the span of the rows: a smaller space if X is wide."""
    if X.shape[1] <= len(X):
        return fit(X)
    axes = principal_axes(X)[1]
    inner = fit(X @ axes)
    return Linear(axes @ inner.weights, inner.bias)


def ridge(X: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalty: float) -> Linear:
    return in_row_span(lambda Z: Linear(*_solve(np.asarray, Z, targets, weights, penalty * np.eye(Z.shape[1]))), X)


def kernel_ridge(
    X: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalty: float, gamma: float, seed: int
) -> Kernel:
    """Exact up to `LANDMARKS` rows, and Nyström's approximation beyond."""
    points = landmarks(X, weights, seed)
    roughness = penalty * (rbf(points, points, gamma) + 1e-6 * np.eye(len(points)))
    return Kernel(points, gamma, *_solve(lambda rows: rbf(rows, points, gamma), X, targets, weights, roughness))


def _solve(
    features: Callable[[np.ndarray], np.ndarray],
    X: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    penalty: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Weights and an unpenalised bias from the normal equations, summed a run of rows at a time."""
    size = len(penalty) + 1

    def products(run: slice) -> np.ndarray:
        both = np.column_stack([features(X[run]), np.ones(len(X[run])), targets[run]])
        both *= np.sqrt(weights[run, None])
        return both.T @ both

    total = sum(in_threads(products, slices(len(X), size, 1 << 21)), np.zeros(()))
    total[: size - 1, : size - 1] += penalty
    solution = np.linalg.solve(total[:size, :size], total[:size, size:])
    return solution[:-1], solution[-1]
