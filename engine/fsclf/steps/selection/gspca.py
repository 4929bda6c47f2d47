"""Grouped sparse PCA, after Zeng, Li and others (2020): sparse PCA within each group of related features.

As in the paper's experiment, columns are kept rather than projected. Every group keeps at least one. Two departures:
near twins are thinned first, as a first component would otherwise be spent on one ratio under many names; and the
penalty rises along the selection path until no more than a share of all the features is left.
"""

from dataclasses import dataclass

import numpy as np

from fsclf.learning.selection import Selection
from fsclf.learning.step import Context, setting
from fsclf.steps.selection.grouping import DIGITS, Standardised, group_features, summarise_groups, typicality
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
            numeric = features[data.columns.levels[features] == 0]
            self._drop_near_twins(columns.of_features(numeric), data, outcome)
            remaining = features[outcome.selected[features]]
            self.select_by_loadings(columns.of_features(remaining), outcome)
        if groups:
            self._raise_penalty(groups, outcome)
        return summarise_groups(outcome, groups)

    def _drop_near_twins(self, group: Standardised, data: Dataset, outcome: Selection) -> None:
        """From the most typical feature down, each one that is still in drops those that are too like it."""
        if len(group.sources) < 2:
            return
        names = [data.columns.names[at] for at in group.sources]
        for column in np.lexsort((np.array(names), -typicality(group.Z).round(DIGITS))):
            if outcome.selected[group.sources[column]]:
                correlations = np.abs(group.Z[:, column] @ group.Z).round(DIGITS)
                is_twin = (correlations > self.twins) & outcome.selected[group.sources]
                is_twin[column] = False
                outcome.drop(group.sources[is_twin], f"near twin of {names[column]}")

    def _raise_penalty(self, groups: dict[str, np.ndarray], outcome: Selection) -> None:
        """Keep the share of the features that enter the path first, and always the strongest of each group."""
        entry_penalties = np.where(outcome.selected, outcome.details["enters_at"], 0).astype(float)
        loadings = np.nan_to_num(outcome.scores)
        strongest = [features[loadings[features].argmax()] for features in groups.values()]
        entry_penalties[strongest] = np.inf

        room = max(len(groups), int(self.share * len(loadings)))
        late = np.lexsort((-loadings, -entry_penalties))[room:]
        outcome.drop(late[outcome.selected[late]], f"enters the path after {self.share:.0%} of the features")
