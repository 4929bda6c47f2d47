"""The logistic likelihood, and regression by it with scikit-learn's objective, solver and stopping rule."""

import numpy as np

from fsclf.fitted.linear import Linear, per_class, safe_log, softmax
from fsclf.runtime import blas
from fsclf.tables.dataset import Dataset

STOPPING = {"gtol": 1e-4, "ftol": 64 * np.finfo(float).eps, "maxls": 50, "maxiter": 2_000}


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    """The logistic function, by way of tanh, which cannot overflow."""
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def log_losses(log_odds: np.ndarray, in_class: np.ndarray) -> np.ndarray:
    return np.logaddexp(0, log_odds) - in_class * log_odds


def logistic_regression(X: np.ndarray, data: Dataset, penalty: float, signs: np.ndarray | None = None) -> Linear:
    """A score per class for the data's rows, described by X; for two classes, only that of the second over the first.

    With two classes, `signs` may hold +1 or -1 for each column whose coefficient must have that sign, and else 0.
    """
    from scipy.optimize import Bounds, minimize

    outputs = 1 if len(data.classes) == 2 else len(data.classes)
    targets = np.asfortranarray(data.indicators)  # as the probabilities are
    total_weight = data.row_weights.sum()
    row_shares, penalty = data.row_weights / total_weight, penalty / total_weight

    def unpacked(parameters: np.ndarray) -> Linear:
        return Linear(parameters[outputs:].reshape(-1, outputs), parameters[:outputs])

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        linear = unpacked(parameters)
        probabilities = softmax(per_class(linear.transform(X)))
        cross_entropy = -row_shares @ (targets * safe_log(probabilities)).sum(axis=1)
        residuals = (probabilities - targets)[:, -outputs:] * row_shares[:, None]
        gradient = np.append(residuals.sum(axis=0), X.T @ residuals + penalty * linear.weights)
        return cross_entropy + penalty * np.square(linear.weights).sum() / 2, gradient

    bounds = None
    if signs is not None:
        signs = np.append(0, signs)  # the bias is free
        bounds = Bounds(np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf))
    start = np.zeros((1 + X.shape[1]) * outputs)
    with blas.on_one_thread():
        best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, options=STOPPING)
    return unpacked(best.x)
