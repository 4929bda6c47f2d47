"""Selection by differential expression: which features, each taken alone, differ between the classes?"""

from dataclasses import dataclass

import numpy as np

from fsclf.learning.selection import Selection, Selector
from fsclf.learning.step import Context, setting
from fsclf.steps.selection.moderated import moderated_tests, q_values
from fsclf.steps.selection.signature import FDR_HELP, TOP_HELP, keep_best, note_changes
from fsclf.tables.dataset import Dataset

USUAL_TOP = 10  # for each class


@dataclass(frozen=True)
class Anova(Selector):
    """Keep the features that differ most between the classes, by limma's moderated F, with q-values."""

    top: int | None = setting(None, f"{TOP_HELP}; default: {USUAL_TOP} for each class, unless fdr is set", low=1)
    fdr: float | None = setting(None, FDR_HELP, high=1)

    takes_weights = True

    def fit(self, data: Dataset, context: Context) -> Selection:
        outcome = Selection.of_varying(data, "differs between the classes")
        tested = np.flatnonzero(outcome.selected)
        outcome.scores, p_values = moderated_tests(data, outcome.selected)

        # Single precision hides the order in which rows were summed. F still ranks where p is too small to hold.
        names = np.array(data.columns.names)[tested]
        f_values = outcome.scores[tested].astype(np.float32)
        ranking = tested[np.lexsort((names, -f_values, p_values[tested].astype(np.float32)))]

        outcome.note("p_value", tested, p_values[tested])
        top = USUAL_TOP * len(data.classes) if self.top is None and self.fdr is None else self.top
        keep_best(outcome, ranking, q_values(p_values[ranking] * len(ranking)), top, self.fdr)
        note_changes(outcome, data)
        return outcome
