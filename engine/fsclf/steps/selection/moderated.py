"""Each feature's difference between the classes, by Smyth's moderated F (2004), as limma computes it.

With few samples, a gene's own variance is a poor estimate, and genes whose variance is small by luck look significant.
So each variance is drawn towards a prior one, which is learned from all the genes. A categorical feature has no
variance to moderate, and gets Pearson's chi-squared test. Blanks and special codes take no part.
"""

from dataclasses import dataclass

import numpy as np

from fsclf.learning.preparation import moments
from fsclf.runtime.chunks import slices
from fsclf.steps.selection.blocks import SumsOfSquares, blocks_of, spans_classes, squares_within_blocks
from fsclf.tables.dataset import Dataset, is_number

LEAST_FOR_A_PRIOR = 3  # features
LEAST_VARIANCE = 1e-5  # as a share of the median one, since the prior is fitted to logarithms


@dataclass(frozen=True)
class ClassMoments:
    """Arrays of classes by features."""

    counts: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, y: np.ndarray, weights: np.ndarray, classes: int) -> "ClassMoments":
        counts, means, variances = np.zeros((3, classes, X.shape[1]))
        for label in range(classes):
            rows = y == label
            for run in slices(X.shape[1], int(rows.sum())):
                block = X[rows, run]
                counts[label, run] = weights[rows] @ is_number(block)
                means[label, run], variances[label, run] = moments(block, weights[rows])
        return cls(counts, means, variances)

    @property
    def squares(self) -> SumsOfSquares:
        overall = (self.counts * self.means).sum(axis=0) / np.maximum(self.counts.sum(axis=0), 1e-300)
        present = (self.counts > 0).sum(axis=0)
        return SumsOfSquares(
            between=(self.counts * np.square(self.means - overall)).sum(axis=0),
            within=(self.counts * self.variances).sum(axis=0),
            class_df=present - 1,
            residual_df=self.counts.sum(axis=0) - present,
        )


def moderated_tests(data: Dataset, tested: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The F and the p-value of every feature. Those that are not flagged as `tested` get NaN."""
    weights = _independent_weights(data)
    f_values, p_values = np.full((2, len(tested)), np.nan)
    numeric = tested & (data.columns.levels == 0)
    if numeric.any():
        X = data.X if numeric.all() else data.X[:, numeric]
        if (blocks := blocks_of(data)) is None:
            squares = ClassMoments.of(X, data.y, weights, len(data.classes)).squares
        else:
            squares = squares_within_blocks(X, data.y, weights, blocks)
        f_values[numeric], p_values[numeric] = _moderated_f(squares)
    for feature in np.flatnonzero(tested & ~numeric):
        f_values[feature], p_values[feature] = _chi_squared(data.X[:, feature], data.y, weights)
    return f_values, p_values


def q_values(expected_false: np.ndarray) -> np.ndarray:
    """For each feature, the least false discovery rate of any list that holds it.

    The input is how many features would look as good as each by luck. For p-values that is their number times the
    p-value, which makes this the rule of Benjamini and Hochberg.
    """
    order = np.argsort(expected_false, kind="stable")
    rates = expected_false[order] / np.arange(1, len(order) + 1)
    q = np.empty(len(order))
    q[order] = np.minimum.accumulate(rates[::-1])[::-1]
    return np.minimum(q, 1)


def _independent_weights(data: Dataset) -> np.ndarray:
    """Row weights whose sum in each class is its number of independent observations.

    Whole weights count rows. Others only say how much rows matter, and are scaled to Kish's effective sample size.
    A group that lies within one class, such as a patient with several biopsies, is one observation.
    """
    weights = data.row_weights
    if (weights % 1).any():
        weights = weights * (data.class_weights / np.bincount(data.y, np.square(weights)))[data.y]
    if data.groups is None:
        return weights
    _, groups, sizes = np.unique(data.groups, return_inverse=True, return_counts=True)
    return weights / np.where(spans_classes(groups, data.y), 1, sizes[groups])


def _moderated_f(squares: SumsOfSquares) -> tuple[np.ndarray, np.ndarray]:
    from scipy.special import fdtrc

    between, within = squares.between, squares.within
    class_df, residual_df = np.maximum(squares.class_df, 1), np.maximum(squares.residual_df, 0)
    estimable = residual_df > 1e-9
    if not estimable.any():
        return np.zeros(len(within)), np.ones(len(within))

    prior_df, prior_variance = _prior(within[estimable] / residual_df[estimable], residual_df[estimable])
    if np.isinf(prior_df):
        variances = np.full(len(within), prior_variance)
    else:
        variances = (prior_df * prior_variance + within) / np.maximum(prior_df + residual_df, 1e-9)
    f_values = between / class_df / np.maximum(variances, 1e-12 * between + 1e-300)
    total_df = np.clip(prior_df + residual_df, 1e-9, residual_df.sum())
    return f_values, fdtrc(class_df, total_df, f_values)


def _prior(variances: np.ndarray, df: np.ndarray) -> tuple[float, float]:
    """The degrees of freedom and the variance of the prior, from the mean and the spread of the log variances."""
    from scipy.special import digamma, polygamma

    if len(variances) < LEAST_FOR_A_PRIOR:
        return 0.0, 0.0
    variances = np.maximum(variances, LEAST_VARIANCE * (np.median(variances) or 1))
    logs = np.log(variances) - digamma(df / 2) + np.log(df / 2)
    excess_spread = logs.var(ddof=1) - polygamma(1, df / 2).mean()
    if excess_spread <= 0:  # the variances differ no more than sampling explains
        return np.inf, float(variances.mean())

    half_df = 0.5 + 1 / excess_spread  # Newton's method for trigamma(half_df) = excess_spread, as in Smyth's appendix
    for _ in range(50):
        trigamma = polygamma(1, half_df)
        step = trigamma * (1 - trigamma / excess_spread) / polygamma(2, half_df)
        half_df += step
        if -step < 1e-10 * half_df:
            break
    return 2 * half_df, float(np.exp(logs.mean() + digamma(half_df) - np.log(half_df)))


def _chi_squared(codes: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The statistic over its degrees of freedom, which is on the scale of an F, and its p-value."""
    from scipy.special import chdtrc

    known = ~np.isnan(codes)
    categories, classes = (np.unique(values[known], return_inverse=True)[1] for values in (codes, y))
    observed = np.zeros((categories.max() + 1, classes.max() + 1))
    np.add.at(observed, (categories, classes), weights[known])
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()
    statistic = (np.square(observed - expected) / expected).sum()
    df = max((observed.shape[0] - 1) * (observed.shape[1] - 1), 1)
    return statistic / df, chdtrc(df, statistic)
