"""Screening by partial correlation, after Zhang and Zhou (2023).

Within each group, of every pair whose partial correlation passes the limit, strongest pair first, the feature with
the smaller F value goes. Real matrices are singular, so exact twins go first and the rest is shrunk a little.
"""

from dataclasses import dataclass

import numpy as np

from fsclf.learning.selection import Selection
from fsclf.learning.step import Context, setting
from fsclf.steps.selection.grouping import UNGROUPED, Standardised, group_features, summarise_groups
from fsclf.tables.dataset import Dataset

TWINS = 1 - 1e-9
ONE_GROUP_FEATURES = 500  # without groups, up to this many features are compared all together


@dataclass(frozen=True)
class PartialCorrelation:
    """Of two features that say the same given the others, keep the one that parts the classes better."""

    limit: float = setting(0.6, "the largest partial correlation that a pair may have", high=1)
    shrinkage: float = setting(0.001, "added to the correlation matrix's diagonal", low=1e-9)

    sees_labels = True

    def fit(self, data: Dataset, context: Context) -> Selection:
        outcome = Selection.of_varying(data, "in no strong pair with a better feature")
        outcome.reasons[outcome.selected & (data.columns.levels > 0)] = "categorical, so not compared"
        columns = Standardised.of(data, context, outcome)
        outcome.scores[columns.sources] = np.where(data.columns.levels[columns.sources], np.nan, f_values(columns))
        if context.feature_groups is None and len(columns.sources) <= ONE_GROUP_FEATURES:
            groups = {UNGROUPED: np.flatnonzero(outcome.selected)}
        else:
            groups = group_features(data, context, columns, outcome)
        for features in groups.values():
            group = columns.of_features(features[data.columns.levels[features] == 0])
            correlations = group.Z.T @ group.Z
            _drop_weaker(correlations, TWINS, "correlation", group.sources, data, outcome)
            left = outcome.selected[group.sources]
            partial = partial_correlations(correlations[np.ix_(left, left)], self.shrinkage)
            _drop_weaker(partial, self.limit, "partial correlation", group.sources[left], data, outcome)
        return summarise_groups(outcome, groups)


def partial_correlations(correlations: np.ndarray, shrinkage: float) -> np.ndarray:
    inverse = np.linalg.inv(correlations + shrinkage * np.eye(len(correlations)))
    return -inverse / np.sqrt(np.outer(np.diag(inverse), np.diag(inverse)))


def f_values(columns: Standardised) -> np.ndarray:
    """The class means' squared distances from the overall mean, over the sum of the class variances."""
    classes = [columns.Z[columns.y == label] for label in np.unique(columns.y)]
    between = np.sum([np.square(rows.mean(axis=0)) for rows in classes], axis=0)
    within = np.sum([rows.var(axis=0, ddof=int(len(rows) > 1)) for rows in classes], axis=0)
    return between / np.maximum(within, 1e-15)


def _drop_weaker(
    strengths: np.ndarray, limit: float, measure: str, features: np.ndarray, data: Dataset, outcome: Selection
) -> None:
    names, f = data.columns.names, outcome.scores
    pairs = np.argwhere(np.triu(np.abs(strengths) > limit, 1))
    for pair in pairs[np.argsort(-np.abs(strengths[tuple(pairs.T)]), kind="stable")]:
        if outcome.selected[features[pair]].all():
            better, worse = sorted(features[pair], key=lambda at: (-np.float32(f[at]), names[at]))
            strength = strengths[tuple(pair)]
            outcome.drop(
                worse, f"{measure} {strength:.3f} with {names[better]}; F {f[worse]:.3g} against {f[better]:.3g}"
            )
            for column, value in {"paired_with": names[better], "correlation": strength, "pair_f": f[better]}.items():
                outcome.note(column, worse, value)
