"""The support vector machine, by LIBSVM, with the classes weighted equally.

Past `EXACT_ROWS` rows it becomes a least-squares SVM on sampled landmarks, whose cost is linear in the rows.
"""

from dataclasses import dataclass

import numpy as np

from fsclf.fitted.composite import Chain
from fsclf.fitted.distance import Kernel, rbf
from fsclf.fitted.linear import Linear, Softmax
from fsclf.learning.algebra import kernel_ridge, ridge, usual_gamma
from fsclf.learning.classifier import CALIBRATION_FOLDS, ENOUGH_TO_CALIBRATE, Classifier
from fsclf.learning.out_of_fold import InnerFolds, OutOfFold
from fsclf.learning.preparation import encoded
from fsclf.learning.step import Context, setting
from fsclf.tables.dataset import Dataset

EXACT_ROWS = 5_000
ENOUGH_WHEN_LONG = 100  # held-out rows of every class
MARGIN_TO_LOG_ODDS = 2.0  # a guess, until calibration


@dataclass(frozen=True)
class Svm(Classifier):
    """A support vector machine."""

    kernel: str = setting("rbf", "the kernel", choices=("rbf", "linear"))
    c: float = setting(3.0, "the price of a margin error", low=1e-6)
    gamma: float = setting(0.5, "the kernel's sharpness, as a multiple of 1 / total variance", low=1e-6)

    memorises = True
    takes_weights = True

    def fit(self, data: Dataset, context: Context) -> Chain:
        return self._fit(data, context, exact=len(data.y) <= EXACT_ROWS)

    def fit_and_hold_out(self, data: Dataset, context: Context, inner: InnerFolds) -> tuple[Chain, OutOfFold]:
        exact = len(data.y) <= EXACT_ROWS  # the folds are smaller, but must use the same kind of machine
        folds = inner.draw(CALIBRATION_FOLDS, enough=ENOUGH_TO_CALIBRATE if exact else ENOUGH_WHEN_LONG)
        out_of_fold = inner.predict(
            folds, lambda split: self._fit(split.train, context, exact).predict_proba(split.test.X)
        )
        return self._fit(data, context, exact), out_of_fold

    def _fit(self, data: Dataset, context: Context, exact: bool) -> Chain:
        prepared = encoded(data, context.scale)
        machine = self._machine(data.with_features(prepared.X, "x"), exact, context.seed)
        return Chain((*prepared.transforms, machine), Softmax(MARGIN_TO_LOG_ODDS, np.log(data.priors)))

    def _machine(self, data: Dataset, exact: bool, seed: int) -> Kernel | Linear:
        """Each class against the rest; for two classes, only the second."""
        X, gamma, weights = data.X, self.gamma * usual_gamma(data.X, data.weights), data.balancing_weights
        sides = 2 * data.scored_classes - 1
        if not exact and self.kernel == "linear":
            return ridge(X, sides, weights, 1 / self.c)
        if not exact:
            return kernel_ridge(X, sides, weights, 1 / self.c, gamma, seed)

        from sklearn.svm import SVC

        gram = X @ X.T if self.kernel == "linear" else rbf(X, X, gamma)
        dual, bias = np.zeros(sides.shape), np.zeros(sides.shape[1])
        for at, side in enumerate(sides.T):
            # The fit uses no random numbers, but without a seed it would draw one from NumPy's global generator.
            machine = SVC(C=self.c, kernel="precomputed", random_state=0).fit(gram, side, weights)
            dual[machine.support_, at], bias[at] = machine.dual_coef_[0], machine.intercept_[0]
        support = dual.any(axis=1)
        return Linear(X.T @ dual, bias) if self.kernel == "linear" else Kernel(X[support], gamma, dual[support], bias)
