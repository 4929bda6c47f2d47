"""The path of logistic regression under an elastic-net penalty, with glmnet's objective:

    mean log loss + penalty * (l1_ratio * |b|_1 + (1 - l1_ratio) * |b|^2 / 2)

Each penalty starts from the solution of the one before. Newton's method then runs on a small working set: the columns
in use, and those nearest to entering. One product with the whole table shows whether any other column should enter.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fsclf.learning.likelihood import log_losses, sigmoid
from fsclf.steps.selection.active_set import minimise_quadratic
from fsclf.tables.dataset import Dataset

NEWCOMERS = 16  # the working set has this many unused columns, and one more for every two in use
MOST_STEPS, MOST_HALVINGS = 100, 30
LEAST_RIDGE = 1e-9  # keeps the Hessian of identical columns invertible
LEAST_GRADIENT = 1e-6  # anything smaller is rounding


class Solution(NamedTuple):
    used: np.ndarray  # the columns whose coefficient is not zero
    coefficients: np.ndarray
    intercept: float

    def log_odds(self, columns: np.ndarray) -> np.ndarray:
        return self.coefficients @ columns[self.used] + self.intercept


@dataclass(frozen=True)
class LassoProblem:
    """One class against the rest."""

    columns: np.ndarray  # the transpose of X
    in_class: np.ndarray  # 1 or 0 for each row
    weights: np.ndarray  # of the rows, with a sum of 1
    l1_ratio: float

    @cached_property
    def entry_penalties(self) -> np.ndarray:
        """For each column, the penalty at which it would enter if it were the only one."""
        if not 0 < self.in_class.sum() < len(self.in_class):
            return np.zeros(len(self.columns))
        gradient = np.abs(self._gradient(self._empty()))
        return np.where(gradient > LEAST_GRADIENT, gradient / self.l1_ratio, 0)

    @property
    def largest_penalty(self) -> float:
        """The penalty at which the first column enters, or 0 if none ever would."""
        return float(self.entry_penalties.max())

    def path(self, penalties: Iterable[float], tolerance: float) -> Iterator[Solution]:
        """The solution at each of the falling penalties. Its gradient is right to within `tolerance` of the penalty."""
        solution = self._empty()
        gradient = self._gradient(solution)
        for penalty in penalties:
            for _ in range(MOST_STEPS):
                working = _working_set(solution, gradient)
                solution = self._solve_within(working, solution, penalty, tolerance)
                gradient = self._gradient(solution)
                outside = np.abs(gradient)
                outside[working] = 0
                if outside.max() <= penalty * self.l1_ratio * (1 + tolerance):
                    break
            yield solution

    def _empty(self) -> Solution:
        share = self.weights @ self.in_class
        return Solution(np.empty(0, int), np.empty(0), float(np.log(share / (1 - share))))

    def _gradient(self, solution: Solution) -> np.ndarray:
        """That of the mean log loss, for every column."""
        residuals = self.weights * (sigmoid(solution.log_odds(self.columns)) - self.in_class)
        return self.columns @ residuals.astype(self.columns.dtype)

    def _solve_within(self, working: np.ndarray, start: Solution, penalty: float, tolerance: float) -> Solution:
        """Newton's method on the working columns, which begin with those that `start` uses."""
        columns = self.columns[working].astype(float, copy=False)
        lasso, ridge = penalty * self.l1_ratio, penalty * (1 - self.l1_ratio) + LEAST_RIDGE

        def objective(coefficients: np.ndarray, intercept: float) -> tuple[float, np.ndarray]:
            log_odds = coefficients @ columns + intercept
            loss = self.weights @ log_losses(log_odds, self.in_class)
            return loss + lasso * np.abs(coefficients).sum() + ridge * (coefficients @ coefficients) / 2, log_odds

        coefficients, intercept = np.zeros(len(working)), start.intercept
        coefficients[: len(start.used)] = start.coefficients
        value, log_odds = objective(coefficients, intercept)
        for _ in range(MOST_STEPS):
            probabilities = sigmoid(log_odds)
            residuals = self.weights * (probabilities - self.in_class)
            gradient, intercept_gradient = columns @ residuals + ridge * coefficients, residuals.sum()
            errors = np.abs(gradient + lasso * np.sign(coefficients)) - lasso * (coefficients == 0)
            if max(errors.max(), abs(intercept_gradient)) <= tolerance * lasso:
                break

            # Centring the columns takes the unpenalised intercept out of the quadratic.
            curvature = self.weights * np.maximum(probabilities * (1 - probabilities), 1e-9)
            means = columns @ curvature / curvature.sum()
            centred = (columns - means[:, None]) * np.sqrt(curvature)
            hessian = centred @ centred.T
            hessian.flat[:: len(hessian) + 1] += ridge
            linear = hessian @ coefficients - gradient + means * intercept_gradient
            step = minimise_quadratic(hessian, linear, lasso, coefficients) - coefficients
            intercept_step = -intercept_gradient / curvature.sum() - means @ step

            for _ in range(MOST_HALVINGS):
                new_value, log_odds = objective(coefficients + step, intercept + intercept_step)
                if new_value <= value + 1e-12:
                    break
                step, intercept_step = step / 2, intercept_step / 2
            coefficients, intercept, value = coefficients + step, intercept + intercept_step, new_value
        return Solution(working[coefficients != 0], coefficients[coefficients != 0], intercept)


def one_against_rest(data: Dataset, l1_ratio: float) -> list[LassoProblem]:
    """A problem for each class of rows whose features are all numbers; of two classes, only for the second."""
    weights = data.row_weights / data.row_weights.sum()
    return [LassoProblem(data.X.T, in_class, weights, l1_ratio) for in_class in data.scored_classes.T]


def _working_set(solution: Solution, gradient: np.ndarray) -> np.ndarray:
    urgency = np.abs(gradient)
    urgency[solution.used] = -1
    count = min(NEWCOMERS + len(solution.used) // 2, len(gradient) - len(solution.used))
    return np.concatenate([solution.used, np.argpartition(-urgency, count - 1)[:count]])
