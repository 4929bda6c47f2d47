"""Principal components, plain and under a Gaussian kernel."""

from dataclasses import dataclass

import numpy as np

from fsclf.fitted.composite import Pipe
from fsclf.fitted.distance import Kernel, rbf
from fsclf.fitted.linear import Linear
from fsclf.learning.algebra import landmarks, principal_axes, usual_gamma
from fsclf.learning.preparation import encoded
from fsclf.learning.step import Context, setting
from fsclf.tables.dataset import Dataset

GAMMA_HELP = "the kernel's sharpness, as a multiple of 1 / total variance"


@dataclass(frozen=True)
class Pca:
    """Principal components."""

    components: int | None = setting(None, "how many; default: enough for the share of variance", low=1)
    variance: float = setting(0.85, "the share of variance to explain", low=1e-6, high=1)

    sees_labels = False
    projects = True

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
