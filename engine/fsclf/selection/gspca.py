"""Grouped sparse PCA, after Zeng, Li and others (2020): sparse PCA within each group of related features.

As in the paper's experiment, columns are kept rather than projected. Every group keeps at least one.
"""

from dataclasses import dataclass

from fsclf.dataset import Dataset
from fsclf.selection.grouping import Standardised, group_features, summarise_groups
from fsclf.selection.outcome import Selection
from fsclf.selection.spca import PENALTY_HELP, SparsePca
from fsclf.settings import Context, setting


@dataclass(frozen=True)
class GroupedSparsePca(SparsePca):
    """In each feature group, keep the features that load on its first sparse component."""

    components: int = setting(1, "components in each group", low=1)
    penalty: float = setting(0.7, PENALTY_HELP, high=0.99)

    def fit(self, data: Dataset, context: Context) -> Selection:
        outcome = Selection.of_varying(data, "loads on its group's sparse component")
        columns = Standardised.of(data, context, outcome)
        groups = group_features(data, context, columns, outcome)
        for features in groups.values():
            self.judge(columns.of_features(features), outcome)
        return summarise_groups(outcome, groups)
