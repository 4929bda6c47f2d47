"""Sparse principal components, after Zou, Hastie and Tibshirani (2006).

With G the correlation matrix, A starts at its top eigenvectors and two steps alternate:

    b_j = argmin (a_j - b)' G (a_j - b) + ridge |b|^2 + penalty_j |b|_1        A = U V' from the SVD of G B

For a wide block the first step is its limit under an infinite ridge, a soft threshold, and G is never formed.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsclf.learning.algebra import principal_axes

WIDE = 300  # columns


@dataclass(frozen=True)
class Problem:
    root: np.ndarray  # any matrix with root' root = G, such as the standardised rows
    ridge: float  # infinite for the soft threshold
    relative: bool = False  # whether a penalty is a share of the one that would leave its component empty

    @classmethod
    def of(cls, Z: np.ndarray, ridge: float) -> "Problem":
        if Z.shape[1] > WIDE:
            ridge = np.inf
        return cls(Z, ridge) if len(Z) < Z.shape[1] else cls.of_correlations(Z.T @ Z, ridge)

    @classmethod
    def of_correlations(cls, G: np.ndarray, ridge: float) -> "Problem":
        values, vectors = np.linalg.eigh(G)
        return cls((vectors * np.sqrt(np.maximum(values, 0))).T, ridge)

    @cached_property
    def _curvature(self) -> np.ndarray:
        return self.root.T @ self.root + self.ridge * np.eye(self.root.shape[1])

    def times(self, A: np.ndarray) -> np.ndarray:
        return self.root.T @ (self.root @ A)

    def start(self, components: int) -> np.ndarray:
        squares, axes = principal_axes(self.root)
        return axes[:, : min(components, int((squares > 1e-9).sum()))]

    def alternate(self, A: np.ndarray, penalties: np.ndarray, tolerance: float, rounds: int) -> tuple[np.ndarray, ...]:
        """The unit-length loadings, and the A that they answer."""
        B, loadings = np.zeros(A.shape), A
        for _ in range(rounds):
            B = self.regress(A, penalties, B)
            before, loadings = loadings, B / np.maximum(np.linalg.norm(B, axis=0), 1e-300)
            moved = np.minimum(np.abs(loadings - before).max(axis=0), np.abs(loadings + before).max(axis=0))
            if moved.max() < tolerance:
                break
            left, _, right = np.linalg.svd(self.times(B), full_matrices=False)
            A = left @ right
        return loadings, A

    def regress(self, A: np.ndarray, penalties: np.ndarray, guess: np.ndarray) -> np.ndarray:
        pulls = self.times(A)
        if self.relative:
            penalties = penalties * 2 * np.abs(pulls).max(axis=0)
        if self.ridge == np.inf:
            return np.sign(pulls) * np.maximum(np.abs(pulls) - penalties / 2, 0)
        return np.transpose([_elastic_net(self._curvature, *each) for each in zip(pulls.T, penalties / 2, guess.T)])

    def entry_penalties(self, A: np.ndarray, steps: int = 50) -> np.ndarray:
        """The selection path: the largest relative penalty at which each loading is not zero."""
        if self.ridge == np.inf:
            return (pulls := np.abs(self.times(A))) / pulls.max(axis=0)
        entry, B = np.zeros((2, *A.shape))
        for share in np.arange(steps, 0, -1) / steps:
            B = self.regress(A, np.full(A.shape[1], share), B)
            entry[(B != 0) & (entry == 0)] = share
        return entry

    def adjusted_variance(self, loadings: np.ndarray) -> np.ndarray:
        """Each component's share of the variance, less what the earlier ones explain of it."""
        return np.square(np.diag(np.linalg.qr(self.root @ loadings, "r"))) / np.square(self.root).sum()


def _elastic_net(curvature: np.ndarray, pull: np.ndarray, threshold: float, guess: np.ndarray) -> np.ndarray:
    """The exact minimum of `b' curvature b / 2 - pull' b + threshold |b|_1`, by an active set from a guess."""
    b, signs = guess.copy(), np.sign(guess)
    for _ in range(20 * len(b)):
        active = np.flatnonzero(signs)
        goal = np.linalg.solve(curvature[active[:, None], active], pull[active] - threshold * signs[active])
        if (crossing := goal * signs[active] < 0).any():  # go as far as the first zero, and release that loading
            reach = np.where(crossing, b[active] / np.where(crossing, b[active] - goal, 1), np.inf)
            b[active] += reach.min() * (goal - b[active])
            b[active[reach.argmin()]] = signs[active[reach.argmin()]] = 0
            continue
        b[active] = goal
        slack = np.where(signs == 0, pull - curvature @ b, 0)
        entering = np.abs(slack).argmax()
        if abs(slack[entering]) <= threshold + 1e-13:
            break
        signs[entering] = np.sign(slack[entering])
    return b
