"""Grouped sparse PCA, after Zeng, Li and others (2020): sparse PCA within each group of related features.

As in the paper's experiment, columns are kept rather than projected. Every group keeps at least one. Two departures:
near twins are thinned first, as a first component would otherwise be spent on one ratio under many names; and the
penalty rises along the selection path until no more than a share of all the features is left.
"""

from dataclasses import dataclass

import numpy as np

from fsclf.learning.algebra import principal_axes
from fsclf.learning.selection import Selection
from fsclf.learning.step import Context, setting
from fsclf.steps.selection.grouping import Standardised, group_features, summarise_groups
from fsclf.steps.selection.spca import PENALTY_HELP, SparsePca
from fsclf.tables.dataset import Dataset


@dataclass(frozen=True)
class GroupedSparsePca(SparsePca):
    """In each feature group, keep the features that load on its first sparse component."""

    components: int = setting(1, "components in each group", low=1)
    penalty: float = setting(0.1, PENALTY_HELP, high=0.99)
    twins: float = setting(0.88, "of features more correlated than this, keep the most typical; 1 keeps all", high=1)
    share: float = setting(0.5, "raise the penalty until at most this share of the features is left", high=1)

    def fit(self, data: Dataset, context: Context) -> Selection:
        outcome = Selection.of_varying(data, "loads on its group's sparse component")
        columns = Standardised.of(data, context, outcome)
        groups = group_features(data, context, columns, outcome)
        for features in groups.values():
            self._thin(columns.of_features(features[data.columns.levels[features] == 0]), data, outcome)
            self.judge(columns.of_features(features[outcome.selected[features]]), outcome)
        if groups:
            self._raise_penalty(groups, outcome)
        return summarise_groups(outcome, groups)

    def _thin(self, group: Standardised, data: Dataset, outcome: Selection) -> None:
        if len(group.sources) < 2:
            return
        names = [data.columns.names[at] for at in group.sources]
        typicality = np.abs(principal_axes(group.Z)[1][:, 0]).round(9)
        for column in np.lexsort((names, -typicality)):
            if outcome.selected[group.sources[column]]:
                twins = (np.abs(group.Z[:, column] @ group.Z).round(9) > self.twins) & outcome.selected[group.sources]
                twins[column] = False
                outcome.drop(group.sources[twins], f"near twin of {names[column]}")

    def _raise_penalty(self, groups: dict[str, np.ndarray], outcome: Selection) -> None:
        entry = np.where(outcome.selected, outcome.details["enters_at"], 0).astype(float)
        strength = np.nan_to_num(outcome.scores)
        entry[[features[strength[features].argmax()] for features in groups.values()]] = np.inf
        late = np.lexsort((-strength, -entry))[max(len(groups), int(self.share * len(entry))) :]
        outcome.drop(late[outcome.selected[late]], f"enters the path after {self.share:.0%} of the features")
