"""Breiman's bagging, with naive Bayes as its base."""

from dataclasses import dataclass

import numpy as np

from fsclf.fitted.composite import Blend, Chain
from fsclf.learning.classifier import Classifier
from fsclf.learning.preparation import scaled
from fsclf.learning.step import Context, setting
from fsclf.steps.classifiers.bayes import fit_naive_bayes
from fsclf.tables.dataset import Dataset


@dataclass(frozen=True)
class Bagging(Classifier):
    """The mean of naive Bayes models, each from a bootstrap sample drawn within the classes."""

    models: int = setting(10, "how many models", low=1, high=10_000)

    takes_weights = True

    @property
    def smoothing(self) -> float:
        return 0.1 / self.models  # among many features, each model's probabilities are as good as a vote

    def fit(self, data: Dataset, context: Context) -> Chain:
        prepared, rng = scaled(data, context.scale), np.random.default_rng(context.seed)
        classes = [np.flatnonzero(data.y == label) for label in range(len(data.classes))]
        members = []
        for _ in range(self.models):
            drawn = np.concatenate([rng.choice(rows, len(rows)) for rows in classes])
            times_drawn = np.bincount(drawn, minlength=len(data.y))
            members.append(fit_naive_bayes(prepared.X, data, times_drawn * data.row_weights))
        return Chain(prepared.transforms, Blend(tuple(members), np.full(self.models, 1 / self.models)))
