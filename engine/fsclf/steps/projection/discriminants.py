"""Fisher's discriminants, plain and under a Gaussian kernel.

A regression on the class indicators spans the same directions as Fisher's, so that is how they are found.
"""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from fsclf.fitted.composite import Pipe
from fsclf.fitted.distance import Kernel
from fsclf.fitted.linear import Linear
from fsclf.learning.algebra import kernel_ridge, ridge, usual_gamma
from fsclf.learning.preparation import encoded
from fsclf.learning.stages import Projection
from fsclf.learning.step import Context, setting
from fsclf.steps.projection.pca import GAMMA_HELP
from fsclf.tables.dataset import Dataset

Regression = TypeVar("Regression", Linear, Kernel)


@dataclass(frozen=True)
class Lda(Projection):
    """Fisher's linear discriminants: one direction fewer than there are classes."""

    ridge: float = setting(1.0, "added to the scatter, so that collinear features do no harm", low=1e-9)

    takes_weights = True

    def fit(self, data: Dataset, context: Context) -> Pipe:
        prepared = encoded(data, context.scale)
        regression = ridge(prepared.X, data.indicators[:, 1:], data.row_weights, self.ridge)
        return Pipe((*prepared.transforms, _whitened(regression, prepared.X, data.row_weights)))


@dataclass(frozen=True)
class KernelLda(Lda):
    """Fisher's discriminants under a Gaussian kernel."""

    gamma: float = setting(1.0, GAMMA_HELP, low=1e-6)

    def fit(self, data: Dataset, context: Context) -> Pipe:
        prepared = encoded(data, context.scale)
        X, gamma = prepared.X, self.gamma * usual_gamma(prepared.X, data.weights)
        regression = kernel_ridge(X, data.indicators[:, 1:], data.balancing_weights, self.ridge, gamma, context.seed)
        return Pipe((*prepared.transforms, _whitened(regression, X, data.row_weights)))


def _whitened(regression: Regression, X: np.ndarray, weights: np.ndarray) -> Regression:
    """The regression with its outputs turned and scaled to be uncorrelated, at a mean of 0 and a variance of 1."""
    outputs = regression.transform(X)
    mean = np.average(outputs, axis=0, weights=weights)
    covariance = (weights * (outputs - mean).T) @ (outputs - mean) / (weights.sum() - 1)
    variances, axes = np.linalg.eigh(covariance)
    whitening = axes / np.sqrt(np.maximum(variances, 1e-10))
    return replace(regression, weights=regression.weights @ whitening, bias=(regression.bias - mean) @ whitening)
