"""Principal components, plain and under a Gaussian kernel."""

from dataclasses import dataclass

import numpy as np

from fsclf.fitted.composite import Pipe
from fsclf.fitted.distance import Kernel, rbf
from fsclf.fitted.linear import Linear
from fsclf.learning.algebra import LANDMARKS, landmarks, principal_axes, usual_gamma
from fsclf.learning.preparation import encoded
from fsclf.learning.stages import Projection
from fsclf.learning.step import Context, setting
from fsclf.tables.dataset import Dataset

GAMMA_HELP = "the kernel's sharpness, as a multiple of 1 / total variance"


@dataclass(frozen=True)
class Pca(Projection):
    """Principal components."""

    components: int | None = setting(None, "how many; default: enough for the share of variance", low=1)
    variance: float = setting(0.85, "the share of variance to explain", low=1e-6, high=1)

    sees_labels = False
    takes_weights = True

    def fit(self, data: Dataset, context: Context) -> Pipe:
        prepared = encoded(data, context.scale)
        mean = data.row_weights @ prepared.X / data.row_weights.sum()
        centred = prepared.X - mean
        centred *= np.sqrt(data.row_weights)[:, None]
        variances, axes = principal_axes(centred)
        axes = axes[:, : self._how_many(variances)]
        return Pipe((*prepared.transforms, Linear(axes, -mean @ axes)))

    def _how_many(self, variances: np.ndarray) -> int:
        """As many components as the settings ask for, but none that is only rounding."""
        enough = int(np.searchsorted(np.cumsum(variances), self.variance * variances.sum())) + 1
        rank = int((variances > 1e-10 * variances[0]).sum())
        return max(1, min(self.components or enough, rank))


@dataclass(frozen=True)
class KernelPca(Pca):
    """Principal components under a Gaussian kernel, of at most 1,000 sampled rows."""

    gamma: float = setting(0.25, GAMMA_HELP, low=1e-6)

    def fit(self, data: Dataset, context: Context) -> Pipe:
        prepared = encoded(data, context.scale)
        points = landmarks(prepared.X, data.row_weights, context.seed)
        gamma = self.gamma * usual_gamma(prepared.X, data.weights)
        weights = data.row_weights if len(data.y) <= LANDMARKS else np.ones(len(points))  # a sample is drawn by weight
        shares, roots = weights / weights.sum(), np.sqrt(weights)[:, None]

        gram = rbf(points, points, gamma)
        means = shares @ gram
        centred = gram - means - means[:, None] + means @ shares
        variances, vectors = np.linalg.eigh(roots * centred * roots.T)
        variances, vectors = np.maximum(variances[::-1], 1e-12), vectors[:, ::-1]  # the largest first

        count = self._how_many(variances)
        coefficients = roots * vectors[:, :count] / np.sqrt(variances[:count])
        return Pipe((*prepared.transforms, Kernel(points, gamma, coefficients, -means @ coefficients)))
