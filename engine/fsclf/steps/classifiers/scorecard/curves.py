"""One feature's curve of log-odds: smoothed, made monotone, and cut into a few steps.

Nothing here sees a row. A bin is described by sums over its rows: the `gradient` of the log-likelihood, and its
curvature or `information`, which is the bin's weight in every mean.
"""

from typing import NamedTuple

import numpy as np

# The prior variance of a feature's effect is not known. These are its possible values, and a log-normal belief in them.
VARIANCES = np.geomspace(1e-4, 30, 24)
USUAL_VARIANCE, LOG_VARIANCE_SPREAD = 0.03, 1.25
BENDING = 0.5  # the variance of a curve's bends, as a multiple of that of its slope
APART = 3.0  # and that of a category, a special code or a blank
CLEAR_TURN = 8.0  # a curve may turn if that lowers the deviance by so much,
LARGE_TURN = 0.03  # and by this share of all that the curve explains
STEP_PRICE = 0.05  # the deviance that a further step must save
TINY = 1e-12


class Smoothed(NamedTuple):
    effects: np.ndarray  # of each bin, with a weighted mean of 0
    evidence: float  # the log of the Bayes factor for some effect against none


def along_a_scale(rows: np.ndarray) -> np.ndarray:
    """The prior covariance of the effects of intervals with these rows: a line plus a random walk."""
    ranks = (np.cumsum(rows) - rows / 2 + 0.5) / (rows.sum() + 1)
    places = np.log(ranks / (1 - ranks)) / 1.7  # close to normal scores
    walk = (np.abs(places)[:, None] + np.abs(places) - np.abs(places[:, None] - places)) / 2
    return np.outer(places, places) + BENDING * walk


def unrelated(count: int) -> np.ndarray:
    """The prior covariance of the effects of so many bins that have no order."""
    return APART * np.eye(count)


def smoothed(gradient: np.ndarray, information: np.ndarray, covariance: np.ndarray) -> Smoothed:
    """The posterior mean of the effects, averaged over the prior's variance, so that weak features shrink most."""
    if np.count_nonzero(information) < 2:
        return Smoothed(np.zeros(len(gradient)), 0.0)
    shares, root = information / information.sum(), np.sqrt(information)
    gradient = gradient - shares * gradient.sum()  # less what a common level explains
    centred = covariance - shares @ covariance
    centred -= (centred @ shares)[:, None]
    strengths, directions = np.linalg.eigh(root[:, None] * centred * root)
    signals = (gradient / np.maximum(root, TINY)) @ directions

    inflation = 1 + VARIANCES[:, None] * np.maximum(strengths, 0)  # of each signal's variance, under each prior
    log_likelihood = (signals**2 * (1 - 1 / inflation) - np.log(inflation)).sum(axis=1) / 2
    log_prior = -((np.log(VARIANCES / USUAL_VARIANCE) / LOG_VARIANCE_SPREAD) ** 2) / 2
    log_total = np.logaddexp.reduce(log_likelihood + log_prior)
    posterior = np.exp(log_likelihood + log_prior - log_total)

    gains = (posterior * VARIANCES) @ (1 / inflation)
    effects = centred @ (root * (directions @ (gains * signals)))
    return Smoothed(effects, log_total - np.logaddexp.reduce(log_prior))


def credibility(gradient: np.ndarray, information: np.ndarray, bin_of_category: np.ndarray) -> float:
    """The share of the differences between bins of categories that is not owed to how the categories were joined.

    Joining categories by their rates moves their noise from within the bins to between them. So whatever the
    chi-square within the bins falls short of its degrees of freedom is taken off the chi-square between them.
    """

    def chi_square(gradients: np.ndarray, informations: np.ndarray) -> tuple[float, int]:
        unexplained = gradients - informations * gradients.sum() / max(informations.sum(), TINY)
        return unexplained**2 @ (1 / np.maximum(informations, TINY)), int(np.count_nonzero(informations))

    total, categories = chi_square(gradient, information)
    between, bins = chi_square(np.bincount(bin_of_category, gradient), np.bincount(bin_of_category, information))
    moved_noise = (categories - bins) - (total - between)
    return float(np.clip(1 - moved_noise / max(between, TINY), 0, 1))


def monotone(curve: np.ndarray, information: np.ndarray, sign: int) -> np.ndarray:
    """The nearest curve that never falls, or with a `sign` of -1 never rises: isotonic regression by max-min means."""
    is_run = np.triu(np.ones((len(curve), len(curve)), bool))
    means = _run_sums(sign * curve * information) / np.maximum(_run_sums(information), TINY)
    least_onward = np.minimum.accumulate(np.where(is_run, means, np.inf)[:, ::-1], axis=1)[:, ::-1]
    return sign * np.where(is_run, least_onward, -np.inf).max(axis=0)


def monotone_unless_turning(curve: np.ndarray, information: np.ndarray) -> np.ndarray:
    """The nearer of the rising and the falling curve, unless the rows clearly show a peak or a valley."""

    def loss(other: np.ndarray) -> float:
        return information @ (curve - other) ** 2

    nearest = min((monotone(curve, information, sign) for sign in (1, -1)), key=loss)
    explained = loss(np.average(curve, weights=information))
    return curve if loss(nearest) > max(CLEAR_TURN, LARGE_TURN * explained) else nearest


def staircase(curve: np.ndarray, information: np.ndarray, rows: np.ndarray, most: int, least_rows: float) -> np.ndarray:
    """The nearest curve of at most so many flat steps, each of enough rows, found by dynamic programming."""
    explained = _run_sums(curve * information) ** 2 / np.maximum(_run_sums(information), TINY)
    cost = np.where(_run_sums(rows) >= least_rows, STEP_PRICE - explained, np.inf)  # of one step from bin i to bin j

    least_costs, last_starts = [cost[0]], []  # of one step, two steps and so on, by the bin at which they end
    for _ in range(min(most, len(curve)) - 1):
        extended = least_costs[-1][:-1, None] + cost[1:]
        last_starts.append(extended.argmin(axis=0) + 1)
        least_costs.append(extended.min(axis=0))

    starts_a_step, end = np.zeros(len(curve), np.intp), len(curve) - 1
    further_steps = np.argmin([costs[-1] for costs in least_costs])
    for starts in reversed(last_starts[:further_steps]):
        starts_a_step[starts[end]] = 1
        end = starts[end] - 1
    steps = np.cumsum(starts_a_step)
    return (np.bincount(steps, curve * information) / np.bincount(steps, information))[steps]


def _run_sums(values: np.ndarray) -> np.ndarray:
    """At [i, j], the sum of the values from i to j, both included. What is below the diagonal has no meaning."""
    running = np.cumsum(values)
    return running - (running - values)[:, None]
