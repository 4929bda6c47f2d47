"""Breiman's bagging, with naive Bayes as its base."""

from dataclasses import dataclass

import numpy as np

from fsclf.fitted.composite import Blend, Chain
from fsclf.learning.classifier import Classifier
from fsclf.learning.preparation import scaled
from fsclf.learning.step import Context, setting
from fsclf.steps.classifiers.bayes import VARIANCE_FLOOR, fit_naive_bayes
from fsclf.tables.dataset import Dataset

# Among thousands of features, the chance errors in a sample's variances would decide its model's vote for every row.
WIDE_VARIANCE_FLOOR = 3.0


@dataclass(frozen=True)
class Bagging(Classifier):
    """The mean of naive Bayes models, each from a bootstrap sample drawn within the classes."""

    models: int = setting(10, "how many models", low=1, high=10_000)

    takes_weights = True

    def fit(self, data: Dataset, context: Context) -> Chain:
        prepared, rng = scaled(data, context.scale), np.random.default_rng(context.seed)
        classes = [np.flatnonzero(data.y == label) for label in range(len(data.classes))]
        is_wide = self.calibrate and data.X.shape[1] > len(data.y)
        floor = WIDE_VARIANCE_FLOOR if is_wide else VARIANCE_FLOOR
        members = []
        for _ in range(self.models):
            drawn = np.concatenate([rng.choice(rows, len(rows)) for rows in classes])
            times_drawn = np.bincount(drawn, minlength=len(data.y))
            members.append(fit_naive_bayes(prepared.X, data, times_drawn * data.row_weights, floor))
        return Chain(prepared.transforms, Blend(tuple(members), np.full(self.models, 1 / self.models)))
