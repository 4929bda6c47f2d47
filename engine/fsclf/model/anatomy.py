"""A fitted chain taken apart: what it does to each feature alone, and what then brings the features together."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fsclf.fitted.composite import Chain, Evidence, Keep, Pipe, Transform
from fsclf.fitted.linear import Linear, Softmax
from fsclf.fitted.preparation import Encoding, Ranks, Scaling
from fsclf.fitted.recoding import CategoryScores, Flags
from fsclf.fitted.scorecard import Card


@dataclass(frozen=True)
class Anatomy:
    preparation: Pipe  # each column that it makes depends on one feature
    sources: np.ndarray  # that feature, for each such column
    features: int
    core: tuple[Any, ...]  # the remaining transforms, and last the scorer

    @classmethod
    def of(cls, chain: Chain, features: int) -> "Anatomy":
        steps, sources, prepared = _flattened(chain), np.arange(features), 0
        while (columns := _input_columns(steps[prepared], len(sources))) is not None:
            sources, prepared = sources[columns], prepared + 1
        return cls(Pipe(steps[:prepared]), sources, features, steps[prepared:])

    @property
    def has_points(self) -> bool:
        """Whether the model is a scorecard of the user's own features."""
        return isinstance(self.core[0], Card)

    def points(self, X: np.ndarray) -> np.ndarray:
        return self.core[0].points_by_feature(self.preparation.transform(X)).sum(axis=1)

    @property
    def linear_weights(self) -> np.ndarray | None:
        """From the prepared columns to the calibrated scores, if nothing but linear maps lies between them."""
        *maps, link = (step for step in self.core if not isinstance(step, Encoding))  # components have no blanks
        if not (maps and isinstance(link, Softmax) and all(isinstance(each, Linear) for each in maps)):
            return None
        weights = link.slope * maps[-1].weights
        for earlier in reversed(maps[:-1]):
            weights = earlier.weights @ weights
        return weights

    def by_feature(self, parts: np.ndarray) -> np.ndarray:
        """Sum the last axis, which runs over the prepared columns, into one that runs over the features."""
        order = np.argsort(self.sources, kind="stable")
        used, starts = np.unique(self.sources[order], return_index=True)
        totals = np.zeros((*parts.shape[:-1], self.features))
        totals[..., used] = np.add.reduceat(parts[..., order], starts, axis=-1)
        return totals


def _flattened(chain: Chain) -> tuple[Any, ...]:
    """The transforms and the scorer in the order in which they run, with those of a chain that was calibrated."""
    steps: list[Any] = []
    for step in (*chain.transforms, chain.scorer):
        if isinstance(step, Evidence) and isinstance(step.scorer, Chain):
            steps += _flattened(step.scorer)
        steps.append(step)
    return tuple(steps)


def _input_columns(step: Transform, width: int) -> np.ndarray | None:
    """The one input column behind each output column; None for a step that mixes columns."""
    match step:
        case Scaling() | Ranks():
            return np.arange(width)
        case Keep():
            return step.columns
        case Encoding():
            return step.sources
        case Flags() | CategoryScores():
            return step.sources(width)
    return None
