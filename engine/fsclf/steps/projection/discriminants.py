"""Fisher's discriminants, plain and under a Gaussian kernel."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from fsclf.fitted.composite import Pipe
from fsclf.fitted.distance import Kernel
from fsclf.fitted.linear import Linear
from fsclf.learning.algebra import kernel_ridge, ridge, usual_gamma
from fsclf.learning.preparation import encoded
from fsclf.learning.step import Context, setting
from fsclf.steps.projection.pca import GAMMA_HELP
from fsclf.tables.dataset import Dataset

Form = TypeVar("Form", Linear, Kernel)


@dataclass(frozen=True)
class Lda:
    """Fisher's linear discriminants: one direction fewer than there are classes."""

    ridge: float = setting(1.0, "added to the scatter, so that collinear features do no harm", low=1e-9)

    sees_labels = True
    projects = True

    def fit(self, data: Dataset, context: Context) -> Pipe:
        prepared = encoded(data, context.scale)
        fitted = ridge(prepared.X, data.indicators[:, 1:], np.ones(len(data.y)), self.ridge)
        return Pipe((*prepared.transforms, _whitened(fitted, prepared.X)))


@dataclass(frozen=True)
class KernelLda(Lda):
    """Fisher's discriminants under a Gaussian kernel."""

    gamma: float = setting(1.0, GAMMA_HELP, low=1e-6)

    def fit(self, data: Dataset, context: Context) -> Pipe:
        prepared = encoded(data, context.scale)
        X, gamma = prepared.X, self.gamma * usual_gamma(prepared.X)
        fitted = kernel_ridge(X, data.indicators[:, 1:], data.balancing_weights, self.ridge, gamma, context.seed)
        return Pipe((*prepared.transforms, _whitened(fitted, X)))


def _whitened(form: Form, X: np.ndarray) -> Form:
    """Regressing the class indicators spans Fisher's directions. This gives the outputs unit variance, uncorrelated."""
    outputs = form.transform(X)
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(outputs.T)))
    turn = axes / np.sqrt(np.maximum(variances, 1e-10))
    return replace(form, weights=form.weights @ turn, bias=(form.bias - outputs.mean(axis=0)) @ turn)
