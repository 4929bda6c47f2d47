"""Turning a classifier's raw probabilities into ones that new rows bear out, by Platt's scaling."""

from dataclasses import replace

import numpy as np

from fsclf.fitted.composite import Chain, Evidence, evidence
from fsclf.fitted.linear import Softmax, safe_log, softmax
from fsclf.tables.dataset import Dataset

LEAST_SLOPE = 0.02  # scores may be found nearly useless, but never reversed
NEWTON_STEPS, HALVINGS = 50, 30


def raw_scores(chain: Chain, probabilities: np.ndarray, smoothing: float) -> np.ndarray:
    """The scores that calibration starts from, given some probabilities of the kind that this chain gives."""
    if not isinstance(chain.scorer, Softmax):
        return evidence(probabilities, smoothing)
    logs = safe_log(probabilities)
    return logs - logs.mean(axis=1, keepdims=True)


def linked(chain: Chain, link: Softmax, smoothing: float) -> Chain:
    """The chain followed by a link on its raw scores. One that ends in log-odds stays as simple as it was."""
    if isinstance(chain.scorer, Softmax):
        combined = Softmax(link.slope * chain.scorer.slope, link.slope * chain.scorer.bias + link.bias)
        return replace(chain, scorer=combined)
    return Chain((Evidence(replace(chain, notes={}), smoothing),), link, chain.notes)


def fit_link(scores: np.ndarray, rows: np.ndarray, data: Dataset) -> Softmax:
    """One slope, and a bias per class, from the scores that these rows of the data got while they were held out.

    Platt's softened targets keep the probabilities short of 0 and 1 when a few rows happen to be separable, and the
    slope is shrunk by the share of its evidence that luck could explain. Each class weighs what it does in all the
    data, so the level of the probabilities never comes from one period alone.
    """
    y, weights, classes = data.y[rows], data.row_weights[rows], len(data.classes)
    held_out = np.bincount(y, weights, classes)
    doubt = 1 / (held_out[y, None] + 2)
    targets = np.where(y[:, None] == np.arange(classes), 1 - doubt, doubt / (classes - 1))
    weights = weights * data.priors[y] / held_out[y]

    def refit(slope: float, biases: np.ndarray, slope_is_free: bool) -> tuple[np.ndarray, float]:
        return _newton(scores, targets, weights, np.append(slope, biases), slope_is_free)

    flat, flat_loss = refit(LEAST_SLOPE, np.log(data.priors), slope_is_free=False)
    best, best_loss = refit(flat[0], flat[1:], slope_is_free=True)
    chi_squared = 2 * held_out.sum() * (flat_loss - best_loss)  # luck alone gives about 1
    slope = best[0] * (1 - 1 / max(chi_squared, 1))
    link = refit(slope, best[1:], slope_is_free=False)[0] if slope > LEAST_SLOPE else flat
    return Softmax(float(link[0]), link[1:])


def _newton(
    scores: np.ndarray, targets: np.ndarray, weights: np.ndarray, parameters: np.ndarray, slope_is_free: bool
) -> tuple[np.ndarray, float]:
    """The slope and biases of least cross-entropy, and that loss. Importing SciPy would take longer than most runs."""

    def loss_at(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        probabilities = softmax(parameters[0] * scores + parameters[1:])
        return -weights @ np.einsum("rc,rc->r", targets, safe_log(probabilities)), probabilities

    free = slice(0 if slope_is_free else 1, None)
    loss, probabilities = loss_at(parameters)
    for _ in range(NEWTON_STEPS):
        gradient, hessian = _derivatives(scores, targets, weights, probabilities)
        step = np.zeros(len(parameters))
        step[free] = np.linalg.solve(hessian[free, free], -gradient[free])
        if -gradient @ step < 1e-12:
            break
        for _ in range(HALVINGS):
            new_loss, probabilities = loss_at(parameters + step)
            if new_loss <= loss:
                break
            step /= 2
        parameters, loss = parameters + step, new_loss
    return parameters, loss


def _derivatives(
    scores: np.ndarray, targets: np.ndarray, weights: np.ndarray, probabilities: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The gradient and the Hessian of the cross-entropy, by the slope and then by each bias."""
    residuals = probabilities - targets
    gradient = np.append(weights @ np.einsum("rc,rc->r", residuals, scores), weights @ residuals)

    weighted = probabilities * weights[:, None]
    deviations = scores - np.einsum("rc,rc->r", probabilities, scores)[:, None]
    hessian = np.empty((len(gradient), len(gradient)))
    hessian[0, 0] = np.einsum("rc,rc,rc->", weighted, deviations, deviations)
    hessian[0, 1:] = hessian[1:, 0] = np.einsum("rc,rc->c", weighted, deviations)
    hessian[1:, 1:] = np.diag(weights @ probabilities) - weighted.T @ probabilities
    return gradient, hessian + 1e-9 * np.eye(len(gradient))  # adding one number to all biases changes nothing
