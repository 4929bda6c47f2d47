"""Selection by sparse PCA: keep the features that load on a sparse component. The labels play no part.

The penalty is relative to the one that would leave a component empty, so one default suits every table.
"""

from dataclasses import dataclass, replace

import numpy as np

from fsclf.learning.selection import Selection, Selector
from fsclf.learning.step import Context, setting
from fsclf.steps.selection.grouping import Standardised
from fsclf.steps.selection.sparse_components import SparseProblem
from fsclf.tables.dataset import Dataset

TOLERANCE, ROUNDS = 1e-3, 200
PENALTY_HELP = "as a share of the penalty that leaves no feature; higher keeps fewer"


@dataclass(frozen=True)
class SparsePca(Selector):
    """Keep the features that load on the first sparse principal components."""

    components: int = setting(4, "how many components", low=1)
    penalty: float = setting(0.6, PENALTY_HELP, high=0.99)
    ridge: float = setting(1.0, "the elastic net's ridge; near 0, collinear features exclude each other", low=1e-8)

    sees_labels = False
    takes_weights = True

    def fit(self, data: Dataset, context: Context) -> Selection:
        outcome = Selection.of_varying(data, "loads on a sparse component")
        columns = Standardised.of(data, context, outcome)
        if len(columns.sources):
            variances = self.select_by_loadings(columns, outcome)
            shares = ", ".join(f"{share:.1%}" for share in variances)
            outcome.summary.append(f"adjusted variance by component: {shares}")
        return outcome

    def select_by_loadings(self, columns: Standardised, outcome: Selection) -> np.ndarray:
        """Record the outcome of the features behind these columns, and return the components' adjusted variance."""
        problem = replace(SparseProblem.of(columns.Z, self.ridge), relative=True)
        start = problem.principal_directions(self.components)
        loadings, directions = problem.alternate(start, np.full(start.shape[1], self.penalty), TOLERANCE, ROUNDS)
        loadings *= np.where(loadings.max(axis=0) < -loadings.min(axis=0), -1, 1)  # the largest is made positive
        variances = problem.adjusted_variance(loadings)
        entry_penalties = problem.entry_penalties(directions).max(axis=1)

        # A categorical feature has several columns, and the strongest stands for it.
        sizes = np.abs(loadings).max(axis=1)
        order = np.argsort(-sizes, kind="stable")
        features, first_in_order = np.unique(columns.sources[order], return_index=True)
        strongest = order[first_in_order]

        outcome.scores[features] = sizes[strongest]
        outcome.drop(features[sizes[strongest] == 0], "no loading at this penalty")
        for number, loading in enumerate(loadings[strongest].T, 1):
            heading = "loading" if self.components == 1 else f"loading_{number}"
            outcome.note(heading, features, loading + 0.0)  # adding zero turns -0.0 into 0.0
        outcome.note("enters_at", features, entry_penalties[strongest])
        outcome.note("adjusted_variance", features, variances.sum())
        return variances
