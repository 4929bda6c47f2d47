"""Logistic regression, by scikit-learn."""

from dataclasses import dataclass

import numpy as np

from fsclf.dataset import Dataset
from fsclf.forms.composite import Chain
from fsclf.forms.linear import Linear, Softmax
from fsclf.preparing import encoded
from fsclf.settings import Classifier, Context, setting


@dataclass(frozen=True)
class Logistic(Classifier):
    """Logistic regression with a ridge penalty."""

    c: float = setting(1.0, "the inverse of the penalty", low=1e-9)

    def fit(self, data: Dataset, context: Context) -> Chain:
        from sklearn.linear_model import LogisticRegression

        prepared = encoded(data, context.scale)
        fitted = LogisticRegression(C=self.c, max_iter=2000).fit(prepared.X, data.y)
        scores = Linear(fitted.coef_.T, fitted.intercept_)
        return Chain((*prepared.transforms, scores), Softmax(1.0, np.zeros(len(data.classes))))
