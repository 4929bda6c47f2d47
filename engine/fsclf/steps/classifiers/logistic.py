"""Logistic regression. It equals scikit-learn's, whose import would take most of a run."""

from dataclasses import dataclass

import numpy as np

from fsclf.fitted.composite import Chain
from fsclf.fitted.linear import Softmax
from fsclf.learning.algebra import in_row_span
from fsclf.learning.classifier import Classifier
from fsclf.learning.folds import independent_rows
from fsclf.learning.likelihood import logistic_regression
from fsclf.learning.out_of_fold import InnerFolds, OutOfFold
from fsclf.learning.preparation import Prepared, encoded
from fsclf.learning.step import Context, setting
from fsclf.tables.dataset import Dataset

EVENTS_PER_VARIABLE = 10


@dataclass(frozen=True)
class Logistic(Classifier):
    """Logistic regression with a ridge penalty."""

    c: float = setting(1.0, "the inverse of the penalty", low=1e-9)

    takes_monotone = True
    takes_weights = True

    def fit(self, data: Dataset, context: Context) -> Chain:
        prepared = encoded(data, context.scale)
        if context.monotone:
            scores = logistic_regression(prepared.X, data, 1 / self.c, _signs(prepared, data, context))
        else:
            scores = in_row_span(lambda X: logistic_regression(X, data, 1 / self.c), prepared.X)
        return Chain((*prepared.transforms, scores), Softmax.of_log_odds(len(data.classes)))

    def fit_and_hold_out(self, data: Dataset, context: Context, inner: InnerFolds) -> tuple[Chain, OutOfFold]:
        """With ample rows and a light penalty, the likelihood calibrates better than held-out rows could."""
        variables = np.maximum(inner.data.columns.levels, 1).sum()
        is_ample = independent_rows(inner.data).min() >= EVENTS_PER_VARIABLE * variables
        if is_ample and self.c >= 1 and not data.derived and inner.fixed is None:
            return self.fit(data, context), inner.joined([], [])
        return super().fit_and_hold_out(data, context, inner)


def _signs(prepared: Prepared, data: Dataset, context: Context) -> np.ndarray:
    """A feature's direction holds for its first column, which has its value. Any others flag blanks and codes."""
    features, first_columns = np.unique(prepared.sources, return_index=True)
    signs = np.zeros(len(prepared.sources))
    signs[first_columns] = [context.monotone.get(data.columns.names[at], 0) for at in features]
    return signs
