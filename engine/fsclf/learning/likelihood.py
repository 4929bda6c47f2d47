"""Fitting class scores by penalised likelihood, which is what logistic regression and calibration both do."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fsclf.fitted.linear import per_class, softmax
from fsclf.runtime import blas


def most_likely(
    targets: np.ndarray,
    scores: Callable[[np.ndarray], np.ndarray],
    slopes: Callable[[np.ndarray], np.ndarray],
    start: np.ndarray,
    penalties: np.ndarray | float = 0.0,
    **options: Any,
) -> np.ndarray:
    """The parameters of least cross-entropy, by SciPy's L-BFGS with these `options`.

    `scores` is linear in the parameters, and `slopes` is its transpose: from changes in the scores to changes in them.
    """
    from scipy.optimize import minimize

    targets = np.asfortranarray(targets)  # as the probabilities are

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        probabilities, pull = softmax(per_class(scores(parameters))), penalties * parameters
        value = pull @ parameters / 2 - (targets * np.log(np.maximum(probabilities, 1e-300))).sum()
        return value / len(targets), (pull + slopes(probabilities - targets)) / len(targets)

    with blas.on_one_thread():
        return minimize(loss, start, jac=True, method="L-BFGS-B", **options).x
