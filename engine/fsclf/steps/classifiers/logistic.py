"""Logistic regression, with scikit-learn's objective and solver. Importing that library would take most of a run."""

from dataclasses import dataclass

import numpy as np

from fsclf.fitted.composite import Chain
from fsclf.fitted.linear import Linear, Softmax
from fsclf.learning.algebra import in_row_span
from fsclf.learning.likelihood import most_likely
from fsclf.learning.preparation import encoded
from fsclf.learning.step import Classifier, Context, setting
from fsclf.tables.dataset import Dataset

STOPPING = {"gtol": 1e-4, "ftol": 64 * np.finfo(float).eps, "maxls": 50, "maxiter": 2_000}


@dataclass(frozen=True)
class Logistic(Classifier):
    """Logistic regression with a ridge penalty."""

    c: float = setting(1.0, "the inverse of the penalty", low=1e-9)

    def fit(self, data: Dataset, context: Context) -> Chain:
        prepared = encoded(data, context.scale)
        scores = in_row_span(lambda X: self._regress(X, data.indicators), prepared.X)
        return Chain((*prepared.transforms, scores), Softmax(1.0, np.zeros(len(data.classes))))

    def _regress(self, X: np.ndarray, targets: np.ndarray) -> Linear:
        """A score per class; for two classes, only that of the second over the first."""
        outputs = 1 if targets.shape[1] == 2 else targets.shape[1]

        def form(parameters: np.ndarray) -> Linear:
            return Linear(parameters[outputs:].reshape(-1, outputs), parameters[:outputs])

        def slopes(excess: np.ndarray) -> np.ndarray:
            return np.append(excess[:, -outputs:].sum(axis=0), X.T @ excess[:, -outputs:])

        penalties = np.append(np.zeros(outputs), np.full(X.shape[1] * outputs, 1 / self.c))
        start = np.zeros(len(penalties))
        return form(most_likely(targets, lambda p: form(p).transform(X), slopes, start, penalties, options=STOPPING))
