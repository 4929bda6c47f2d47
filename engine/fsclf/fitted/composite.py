"""Fitted parts that are made of other fitted parts."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np


class Transform(Protocol):
    def transform(self, X: np.ndarray) -> np.ndarray: ...


class Scorer(Protocol):
    def predict_proba(self, X: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class Pipe:
    """Transforms, one after another: what every projection learns."""

    transforms: tuple[Transform, ...]

    def transform(self, X: np.ndarray) -> np.ndarray:
        for step in self.transforms:
            X = step.transform(X)
        return X


@dataclass(frozen=True)
class Chain(Pipe):
    """Transforms and then a scorer: what every classifier learns."""

    scorer: Scorer
    notes: dict[str, Any] = field(default_factory=dict)  # for `inspect`

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.scorer.predict_proba(self.transform(X))


@dataclass(frozen=True)
class Keep:
    """Some of the columns, in the order in which they stand."""

    columns: np.ndarray

    def transform(self, X: np.ndarray) -> np.ndarray:
        return X if len(self.columns) == X.shape[1] else X[:, self.columns]


@dataclass(frozen=True)
class Opinions:
    """Several scorers' probabilities, side by side."""

    members: tuple[Scorer, ...]

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.hstack([member.predict_proba(X) for member in self.members])


@dataclass(frozen=True)
class Evidence:
    """A scorer's probabilities as scores to calibrate."""

    scorer: Scorer
    smoothing: float = 0.0

    def transform(self, X: np.ndarray) -> np.ndarray:
        return evidence(self.scorer.predict_proba(X), self.smoothing)


def evidence(probabilities: np.ndarray, smoothing: float) -> np.ndarray:
    """Centred log-probabilities, compressed so that near-certainty, as naive Bayes claims it, cannot dominate."""
    logs = np.log(np.maximum(probabilities + smoothing, 1e-30))
    return 2 * np.arcsinh((logs - logs.mean(axis=1, keepdims=True)) / 2)


@dataclass(frozen=True)
class Blend:
    """A weighted mean of probabilities."""

    members: tuple[Scorer, ...]
    weights: np.ndarray

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return np.sum([weight * member.predict_proba(X) for member, weight in zip(self.members, self.weights)], axis=0)


@dataclass(frozen=True)
class Votes:
    """Each class's share of a weighted vote, in which every member names the class of least expected cost."""

    members: tuple[Scorer, ...]
    weights: np.ndarray
    costs: np.ndarray

    def transform(self, X: np.ndarray) -> np.ndarray:
        votes = np.zeros((len(X), len(self.costs)))
        for member, weight in zip(self.members, self.weights):
            votes[np.arange(len(X)), (member.predict_proba(X) @ self.costs).argmin(axis=1)] += weight
        return votes


@dataclass(frozen=True)
class Padded:
    """A scorer that saw only some of the classes."""

    scorer: Scorer
    seen: np.ndarray  # a flag per class

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.scorer.predict_proba(X) @ np.eye(len(self.seen))[self.seen]


@dataclass(frozen=True)
class Prior:
    """The same probabilities for every row, when there is nothing to learn from."""

    shares: np.ndarray

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return np.tile(self.shares, (len(X), 1))
