"""Naive Bayes: a Gaussian per class for each number, and Laplace-smoothed shares for each category.

Under the default cost rule this is the stacking paper's cost-sensitive naive Bayes.
"""

from dataclasses import dataclass

import numpy as np

from fsclf.fitted.bayes import NaiveBayes
from fsclf.fitted.composite import Chain
from fsclf.fitted.linear import safe_log
from fsclf.learning.classifier import Classifier
from fsclf.learning.preparation import moments, scaled
from fsclf.learning.step import Context, setting
from fsclf.tables.dataset import Dataset

VARIANCE_FLOOR = 0.01


@dataclass(frozen=True)
class Bayes(Classifier):
    """Naive Bayes."""

    floor: float = setting(VARIANCE_FLOOR, "added to every variance, as features may be constant in a class", low=1e-12)

    skips_blanks = True
    takes_weights = True

    def fit(self, data: Dataset, context: Context) -> Chain:
        prepared = scaled(data, context.scale)
        return Chain(prepared.transforms, fit_naive_bayes(prepared.X, data, data.row_weights, self.floor))


def fit_naive_bayes(X: np.ndarray, data: Dataset, weights: np.ndarray, floor: float = VARIANCE_FLOOR) -> NaiveBayes:
    """From the scaled features X of the dataset's rows, under these weights."""
    levels, classes = data.columns.levels, len(data.classes)
    numbers = X[:, levels == 0] if levels.any() else X
    by_class = [moments(numbers[data.y == label], weights[data.y == label]) for label in range(classes)]
    means, variances = np.transpose(by_class, (1, 2, 0))
    log_shares = [np.empty((0, classes))]
    for at in np.flatnonzero(levels):
        known = ~np.isnan(X[:, at])
        cells = X[known, at].astype(int) * classes + data.y[known]
        counts = np.bincount(cells, weights[known], levels[at] * classes).reshape(-1, classes) + 1
        log_shares.append(np.log(counts / counts.sum(axis=0)))
    priors = np.bincount(data.y, weights, classes) / weights.sum()
    return NaiveBayes(safe_log(priors), levels, means, variances + floor, np.vstack(log_shares))
