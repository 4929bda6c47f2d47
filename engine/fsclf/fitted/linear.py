"""Linear scores, and scores to probabilities."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Linear:
    weights: np.ndarray  # inputs by outputs
    bias: np.ndarray

    def transform(self, X: np.ndarray) -> np.ndarray:
        return X @ self.weights + self.bias


@dataclass(frozen=True)
class Softmax:
    """Probabilities from a score per class. For two classes one score will do: that of the second over the first."""

    slope: float
    bias: np.ndarray

    @classmethod
    def of_log_odds(cls, classes: int) -> "Softmax":
        """The link for scores that are log-odds already."""
        return cls(1.0, np.zeros(classes))

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return softmax(self.slope * per_class(X) + self.bias)


def per_class(scores: np.ndarray, axis: int = 1) -> np.ndarray:
    return np.concatenate([-scores / 2, scores / 2], axis) if scores.shape[axis] == 1 else scores


def softmax(scores: np.ndarray) -> np.ndarray:
    by_class = np.ascontiguousarray(scores.T)  # NumPy reduces slowly along a short last axis
    odds = np.exp(by_class - by_class.max(axis=0))
    return (odds / odds.sum(axis=0)).T


def safe_log(probabilities: np.ndarray) -> np.ndarray:
    """The logarithm, but finite for a probability of 0."""
    return np.log(np.maximum(probabilities, 1e-300))
