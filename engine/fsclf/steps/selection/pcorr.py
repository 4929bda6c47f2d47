"""Screening by partial correlation, after Zhang and Zhou (2023).

Within each group, of every pair whose partial correlation passes the limit, strongest pair first, the feature with
the smaller F value goes. Real matrices are singular, so exact twins go first and the rest is shrunk a little.
"""

from dataclasses import dataclass

import numpy as np

from fsclf.learning.selection import Selection, Selector
from fsclf.learning.step import Context, setting
from fsclf.steps.selection.grouping import UNGROUPED, Standardised, group_features, summarise_groups
from fsclf.steps.selection.moderated import ClassMoments
from fsclf.tables.dataset import Dataset

TWINS = 1 - 1e-9
ONE_GROUP_FEATURES = 500  # without groups, up to this many features are compared all together


@dataclass(frozen=True)
class PartialCorrelation(Selector):
    """Of two features that say the same given the others, keep the one that parts the classes better."""

    limit: float = setting(0.6, "the largest partial correlation that a pair may have", high=1)
    shrinkage: float = setting(0.001, "added to the correlation matrix's diagonal", low=1e-9)

    takes_weights = True

    def fit(self, data: Dataset, context: Context) -> Selection:
        outcome = Selection.of_varying(data, "in no strong pair with a better feature")
        is_numeric = data.columns.levels == 0
        outcome.reasons[outcome.selected & ~is_numeric] = "categorical, so not compared"
        columns = Standardised.of(data, context, outcome)
        outcome.scores[columns.sources] = np.where(is_numeric[columns.sources], f_values(columns), np.nan)
        if context.feature_groups is None and len(columns.sources) <= ONE_GROUP_FEATURES:
            groups = {UNGROUPED: np.flatnonzero(outcome.selected)}
        else:
            groups = group_features(data, context, columns, outcome)

        for features in groups.values():
            group = columns.of_features(features[is_numeric[features]])
            correlations = group.Z.T @ group.Z
            _drop_weaker(correlations, TWINS, "correlation", group.sources, data, outcome)
            remaining = outcome.selected[group.sources]
            partial = partial_correlations(correlations[np.ix_(remaining, remaining)], self.shrinkage)
            _drop_weaker(partial, self.limit, "partial correlation", group.sources[remaining], data, outcome)
        return summarise_groups(outcome, groups)


def partial_correlations(correlations: np.ndarray, shrinkage: float) -> np.ndarray:
    inverse = np.linalg.inv(correlations + shrinkage * np.eye(len(correlations)))
    return -inverse / np.sqrt(np.outer(np.diag(inverse), np.diag(inverse)))


def f_values(columns: Standardised) -> np.ndarray:
    """The class means' squared distances from the overall mean, which is 0, over the sum of the class variances."""
    by_class = ClassMoments.of(columns.z_scores, columns.y, columns.weights, columns.y.max() + 1)
    sample_variances = by_class.variances * by_class.counts / np.maximum(by_class.counts - 1, 1)
    return np.square(by_class.means).sum(axis=0) / np.maximum(sample_variances.sum(axis=0), 1e-15)


def _drop_weaker(
    correlations: np.ndarray, limit: float, measure: str, features: np.ndarray, data: Dataset, outcome: Selection
) -> None:
    """Of each pair of features past the limit, strongest pair first, drop the one of smaller F if both are still in."""
    names, f = data.columns.names, outcome.scores
    firsts, seconds = np.nonzero(np.triu(np.abs(correlations) > limit, 1))
    strong = correlations[firsts, seconds]
    for pair in np.argsort(-np.abs(strong), kind="stable"):
        both = features[[firsts[pair], seconds[pair]]]
        if not outcome.selected[both].all():
            continue
        better, worse = sorted(both, key=lambda at: (-np.float32(f[at]), names[at]))
        comparison = f"F {f[worse]:.3g} against {f[better]:.3g}"
        outcome.drop(worse, f"{measure} {strong[pair]:.3f} with {names[better]}; {comparison}")
        outcome.note("paired_with", worse, names[better])
        outcome.note("correlation", worse, strong[pair])
        outcome.note("pair_f", worse, f[better])
