"""The metrics that are a mean over the rows."""

from collections.abc import Iterator

import numpy as np

from fsclf.validation.metrics.estimate import Estimate, weighted_mean
from fsclf.validation.run import Run

SMALLEST_PROBABILITY = np.finfo(float).eps


def estimates(run: Run) -> Iterator[tuple[str, Estimate]]:
    yield "accuracy", weighted_mean(run.actual == run.predicted, run.weights, run.rows)
    error_rate = weighted_mean(run.actual != run.predicted, run.weights, run.rows)
    yield "mae", error_rate  # classes have no order, so every wrong label is off by one
    yield "mse", error_rate
    if run.probabilities is None:
        return
    of_actual = run.probabilities[np.arange(len(run.actual)), run.actual]
    squared_error = np.einsum("ij,ij->i", run.probabilities, run.probabilities) - 2 * of_actual + 1
    if len(run.classes) == 2:  # the two errors are the same one, and by custom it counts once
        yield "brier", weighted_mean(squared_error / 2, run.weights, run.rows)
    else:
        yield "brier", weighted_mean(squared_error, run.weights, run.rows, highest=2)
    surprise = -np.log(np.maximum(of_actual, SMALLEST_PROBABILITY))
    yield "log_loss", weighted_mean(surprise, run.weights, run.rows, highest=np.inf)
