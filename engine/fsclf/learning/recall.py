"""`--min-recall`: a cost ratio from out-of-fold predictions, for users who can name a sensitivity but not a cost."""

import numpy as np

from fsclf.errors import DataError, UsageError
from fsclf.learning.decision import Decision
from fsclf.learning.fitting import Fitter
from fsclf.learning.folds import Fold, inner_folds
from fsclf.learning.recipe import Recipe
from fsclf.learning.step import Context
from fsclf.runtime.parallel import in_threads
from fsclf.runtime.progress import log, track
from fsclf.tables.loading import Labelled

FOLDS = 5


def cost_for_recall(recall: float, recipe: Recipe, labelled: Labelled, context: Context) -> float:
    """The cost ratio at which new positives are expected to be caught at least this often."""
    data = labelled.data
    if len(data.classes) > 2:
        raise UsageError("--min-recall needs two classes")
    labelled.require_positive("--min-recall")
    if labelled.table.roles.selected:
        raise DataError(
            f"{labelled.table.name} was selected on all its rows, so its recall would be flattered; "
            f"run `fsclf train {labelled.table.roles.selected}+{recipe.text} --min-recall {recall:g}` on the full table"
        )

    def score_positives(fold: Fold) -> np.ndarray:
        chain = Fitter(data.rows(fold.train), context, labelled.trust).fit_in_fold(recipe.steps)
        return chain.predict_proba(data.X[fold.test[data.y[fold.test] == 1]])

    folds = inner_folds(data, FOLDS, context.seed)
    learned = np.vstack(list(track(in_threads(score_positives, folds, data.X.size), "recall: folds", len(folds))))
    scores = np.sort(Decision.of("equal", data, context.base_rate).probabilities(learned)[:, 1])
    may_miss = int((1 - recall) * (len(scores) + 1) + 1e-9)
    if not may_miss:
        raise DataError(
            f"{len(scores)} held-out positive rows are too few to promise a recall of {recall:g}; ask for less"
        )
    if not (threshold := float(scores[may_miss - 1]) * (1 - 1e-6)):
        raise DataError(
            f"{recipe.text} gives too many positives a probability of 0 to reach that recall; try svm or xgboost"
        )
    log.info(f"a recall of {recall:g} needs a cost ratio of {(1 - threshold) / threshold:.3g}")
    return (1 - threshold) / threshold
