"""The support vector machine, by LIBSVM, with the classes weighted equally and its scores calibrated.

Past `EXACT_ROWS` rows it becomes a least-squares SVM on sampled landmarks, whose cost is linear in the rows.
"""

from dataclasses import dataclass

import numpy as np

from fsclf.fitted.composite import Chain
from fsclf.fitted.distance import Kernel, rbf
from fsclf.fitted.linear import Linear, Softmax
from fsclf.learning.algebra import kernel_ridge, ridge, usual_gamma
from fsclf.learning.calibration import calibrated, out_of_fold
from fsclf.learning.folds import Fold, inner_folds
from fsclf.learning.preparation import encoded
from fsclf.learning.step import Classifier, Context, setting
from fsclf.tables.dataset import Dataset

EXACT_ROWS = 5_000
CALIBRATION_FOLDS = 5


@dataclass(frozen=True)
class Svm(Classifier):
    """A support vector machine with calibrated probabilities."""

    kernel: str = setting("rbf", "the kernel", choices=("rbf", "linear"))
    c: float = setting(3.0, "the price of a margin error", low=1e-6)
    gamma: float = setting(0.5, "the kernel's sharpness, as a multiple of 1 / total variance", low=1e-6)
    calibrate: bool = setting(True, "fit the probabilities on inner folds")

    def fit(self, data: Dataset, context: Context) -> Chain:
        folds = inner_folds(data, CALIBRATION_FOLDS, context.seed) if self.calibrate else []
        return self.fit_by_folds(data, folds if len(data.y) <= EXACT_ROWS else folds[-2:], context)

    def fit_by_folds(self, data: Dataset, folds: list[Fold], context: Context) -> Chain:
        prepared = encoded(data, context.scale)
        data = data.with_features(prepared.X, "x")
        exact = len(data.y) <= EXACT_ROWS
        transforms = (*prepared.transforms, self._machine(data, exact, context.seed))
        if not folds:
            return Chain(transforms, Softmax(2.0, np.log(data.priors)))
        scores = out_of_fold(
            data,
            folds,
            lambda fold: self._machine(data.rows(fold.train), exact, context.seed).transform(data.X[fold.test]),
        )
        return calibrated(transforms, scores, data)

    def _machine(self, data: Dataset, exact: bool, seed: int) -> Kernel | Linear:
        """Each class against the rest; for two classes, only the second."""
        X, gamma, weights = data.X, self.gamma * usual_gamma(data.X), data.balancing_weights
        sides = (2 * data.indicators - 1)[:, 1 if len(data.classes) == 2 else 0 :]
        if not exact and self.kernel == "linear":
            return ridge(X, sides, weights, 1 / self.c)
        if not exact:
            return kernel_ridge(X, sides, weights, 1 / self.c, gamma, seed)

        from sklearn.svm import SVC

        gram = X @ X.T if self.kernel == "linear" else rbf(X, X, gamma)
        dual, bias = np.zeros(sides.shape), np.zeros(sides.shape[1])
        for at, side in enumerate(sides.T):
            machine = SVC(C=self.c, kernel="precomputed").fit(gram, side, weights)
            dual[machine.support_, at], bias[at] = machine.dual_coef_[0], machine.intercept_[0]
        support = dual.any(axis=1)
        return Linear(X.T @ dual, bias) if self.kernel == "linear" else Kernel(X[support], gamma, dual[support], bias)
