"""Naive Bayes over numbers and categories. A missing value is no evidence either way."""

from dataclasses import dataclass

import numpy as np

from fsclf.fitted.linear import softmax


@dataclass(frozen=True)
class NaiveBayes:
    log_priors: np.ndarray
    levels: np.ndarray  # of each feature; 0 for a numeric one
    means: np.ndarray  # numeric features by classes
    variances: np.ndarray
    log_shares: np.ndarray  # the categories of all features by classes

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        numeric = self.levels == 0
        scores = self.log_priors - self._deviance(X if numeric.all() else X[:, numeric]) / 2
        starts = np.cumsum(self.levels) - self.levels
        for at in np.flatnonzero(~numeric):
            known = ~np.isnan(X[:, at])
            scores[known] += self.log_shares[starts[at] + X[known, at].astype(int)]
        return softmax(scores)

    def _deviance(self, values: np.ndarray) -> np.ndarray:
        precision = 1 / self.variances
        at_zero = np.square(self.means) * precision + np.log(self.variances)
        if (gaps := np.isnan(values)).any():
            values, constant = np.where(gaps, 0, values), ~gaps @ at_zero
        else:
            constant = at_zero.sum(axis=0)
        return np.square(values) @ precision - values @ (2 * self.means * precision) + constant
