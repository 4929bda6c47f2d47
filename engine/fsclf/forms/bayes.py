"""Naive Bayes over numbers and categories. A missing value is no evidence either way."""

from dataclasses import dataclass

import numpy as np

from fsclf.forms.linear import softmax


@dataclass(frozen=True)
class NaiveBayes:
    log_priors: np.ndarray
    levels: np.ndarray  # of each feature; 0 for a numeric one
    means: np.ndarray  # numeric features by classes
    variances: np.ndarray
    log_shares: np.ndarray  # the categories of all features by classes

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        numeric = self.levels == 0
        known = ~np.isnan(X)
        values, precision = np.where(known, X, 0)[:, numeric], 1 / self.variances
        at_zero = np.square(self.means) * precision + np.log(self.variances)
        deviance = np.square(values) @ precision - 2 * values @ (self.means * precision) + known[:, numeric] @ at_zero
        scores = self.log_priors - deviance / 2
        starts = np.cumsum(self.levels) - self.levels
        for at in np.flatnonzero(~numeric):
            scores[known[:, at]] += self.log_shares[starts[at] + X[known[:, at], at].astype(int)]
        return softmax(scores)
