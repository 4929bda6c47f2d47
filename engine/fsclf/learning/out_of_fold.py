"""Predictions for training rows by models that never saw them, with the recipe's leading steps redone in each fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fsclf.fitted.composite import Keep, Pipe
from fsclf.learning.folds import Fold, inner_folds, sampled_rows, tested_rows
from fsclf.learning.selection import NoInformation
from fsclf.learning.stages import LeadingStep, TrainingSet
from fsclf.learning.step import Context
from fsclf.runtime.parallel import in_threads
from fsclf.tables.cohorts.batches import sides_of_fold
from fsclf.tables.dataset import Dataset

R = TypeVar("R")


class Split(NamedTuple):
    """The two sides of a fold, as they come out of leading steps that were fitted on the first."""

    train: Dataset
    test: Dataset


class OutOfFold(NamedTuple):
    rows: np.ndarray  # not every row need be in a fold
    probabilities: np.ndarray


@dataclass(frozen=True)
class InnerFolds:
    """Where a classifier gets its folds. Held-out rows take no part in any selection or projection before it."""

    data: Dataset  # before the leading steps
    context: Context
    leading_steps: tuple[LeadingStep, ...] = ()
    splits: dict[Any, Split] = field(default_factory=dict)  # remembered, as recipes often start alike
    fixed: list[Fold] | None = None  # the folds of a contest, which every contender must use

    def followed_by(self, steps: Sequence[LeadingStep]) -> "InnerFolds":
        return replace(self, leading_steps=(*self.leading_steps, *steps))

    def draw(self, count: int, *, enough: float = np.inf, most_rows: float = np.inf) -> list[Fold]:
        """Up to `count` folds of at most `most_rows` rows. Once `enough` of every class are held out, no more come."""
        if self.fixed is not None:
            return self.fixed
        data, seed = self.data, self.context.seed
        if len(data.y) <= most_rows:
            folds = inner_folds(data, count, seed)
        else:
            rows = sampled_rows(data, int(most_rows), seed)
            folds = [Fold(rows[train], rows[test]) for train, test in inner_folds(data.rows(rows), count, seed)]
        for needed in range(1, len(folds)):
            latest = folds[-needed:]
            if np.bincount(data.y[tested_rows(latest)], minlength=len(data.classes)).min() >= enough:
                return latest
        return folds

    def split(self, fold: Fold) -> Split:
        if not self.leading_steps:
            return Split(*sides_of_fold(self.data, *fold))
        key = (self.leading_steps, fold.train.tobytes(), fold.test.tobytes())
        if key in self.splits:
            return self.splits[key]
        split = self._through_leading_steps(*sides_of_fold(self.data, *fold))
        if split.train.X.shape[1] < self.data.X.shape[1]:  # whole copies of the table are not worth their memory
            self.splits[key] = split
        return split

    def map(self, folds: list[Fold], function: Callable[[Split], R]) -> list[R]:
        return list(in_threads(lambda fold: function(self.split(fold)), folds, self.data.X.size))

    def predict(self, folds: list[Fold], fit_and_score: Callable[[Split], np.ndarray]) -> OutOfFold:
        """The probabilities that a function gives each fold's test rows, after learning from its training rows."""
        return self.joined(folds, self.map(folds, fit_and_score))

    def joined(self, folds: list[Fold], probabilities: Sequence[np.ndarray]) -> OutOfFold:
        if self.data.periods is not None:
            probabilities = [self._at_overall_shares(*each) for each in zip(folds, probabilities)]
        return OutOfFold(tested_rows(folds), np.vstack([np.empty((0, len(self.data.classes))), *probabilities]))

    def _at_overall_shares(self, fold: Fold, probabilities: np.ndarray) -> np.ndarray:
        """Move probabilities from the class shares of the periods that a fold trained on to those of all periods."""
        data = self.data
        odds = probabilities * data.class_weights / np.bincount(data.y[fold.train], data.row_weights[fold.train])
        return odds / odds.sum(axis=1, keepdims=True)

    def _through_leading_steps(self, train: Dataset, test: Dataset) -> Split:
        try:
            stage = TrainingSet(train, self.context).stage(self.leading_steps)
        except NoInformation:  # from a constant, any classifier learns the class priors
            return Split(*(side.with_features(np.zeros((len(side.y), 1)), "constant ") for side in (train, test)))
        X = Pipe((Keep(stage.kept), *stage.transforms)).transform(test.X)
        return Split(stage.data, replace(test, X=X, columns=stage.data.columns, derived=stage.data.derived))
