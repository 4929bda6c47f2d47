"""Steps that replace the features by a few combinations of them: PCA and Fisher's discriminants, plain and kernel."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from fsclf.algebra import kernel_ridge, landmarks, principal_axes, ridge, usual_gamma
from fsclf.dataset import Dataset
from fsclf.forms.composite import Pipe
from fsclf.forms.distance import Kernel, rbf
from fsclf.forms.linear import Linear
from fsclf.preparing import encoded
from fsclf.settings import Context, setting

Form = TypeVar("Form", Linear, Kernel)

GAMMA_HELP = "the kernel's sharpness, as a multiple of 1 / total variance"


@dataclass(frozen=True)
class Pca:
    """Principal components."""

    components: int | None = setting(None, "how many; default: enough for the share of variance", low=1)
    variance: float = setting(0.85, "the share of variance to explain", low=1e-6, high=1)

    sees_labels = False

    def fit(self, data: Dataset, context: Context) -> Pipe:
        prepared = encoded(data, context.scale)
        mean = prepared.X.mean(axis=0)
        variances, axes = principal_axes(prepared.X - mean)
        axes = axes[:, : self._how_many(variances)]
        return Pipe((*prepared.transforms, Linear(axes, -mean @ axes)))

    def _how_many(self, variances: np.ndarray) -> int:
        enough = np.searchsorted(np.cumsum(variances), self.variance * variances.sum()) + 1
        return max(1, min(self.components or int(enough), int((variances > 1e-10 * variances[0]).sum())))


@dataclass(frozen=True)
class KernelPca(Pca):
    """Principal components under a Gaussian kernel, of at most 1,000 sampled rows."""

    gamma: float = setting(0.25, GAMMA_HELP, low=1e-6)

    def fit(self, data: Dataset, context: Context) -> Pipe:
        prepared = encoded(data, context.scale)
        points, gamma = landmarks(prepared.X, np.ones(len(data.y)), context.seed), self.gamma * usual_gamma(prepared.X)
        gram = rbf(points, points, gamma)
        means = gram.mean(axis=0)
        variances, vectors = np.linalg.eigh(gram - means - means[:, None] + means.mean())
        variances, vectors = np.maximum(variances[::-1], 1e-12), vectors[:, ::-1]
        count = self._how_many(variances)
        weights = vectors[:, :count] / np.sqrt(variances[:count])
        return Pipe((*prepared.transforms, Kernel(points, gamma, weights, -means @ weights)))


@dataclass(frozen=True)
class Lda:
    """Fisher's linear discriminants: one direction fewer than there are classes."""

    ridge: float = setting(1.0, "added to the scatter, so that collinear features do no harm", low=1e-9)

    sees_labels = True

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
