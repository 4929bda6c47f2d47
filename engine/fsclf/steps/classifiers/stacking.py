"""The stack of Xiong, Ye and Wu (2021).

An SVM, nearest neighbours, C4.5 and a random forest give out-of-fold probabilities, a meta-learner trains on
those, and the four are refitted on all rows. One departure: the result is calibrated, unless `calibrate=false`.
"""

from dataclasses import dataclass, replace

from fsclf.fitted.composite import Chain, Evidence, Opinions, evidence
from fsclf.learning.calibration import calibrated, out_of_fold
from fsclf.learning.fitting import fit_recipe
from fsclf.learning.folds import inner_folds, sample
from fsclf.learning.stages import TrainingSet
from fsclf.learning.step import Classifier, Context, setting
from fsclf.steps.classifiers.bayes import Bayes
from fsclf.steps.classifiers.c45 import C45
from fsclf.steps.classifiers.forest import RandomForest
from fsclf.steps.classifiers.knn import Knn
from fsclf.steps.classifiers.svm import Svm
from fsclf.tables.dataset import Dataset

BASE_LEARNERS = (Svm(calibrate=False), Knn(), C45(), RandomForest())
META_LEARNERS = {"nb": Bayes(), "knn": Knn(), "c45": C45(), "svm": Svm()}
MOST_ROWS = 20_000  # a longer table is sampled
LONG_ROWS, LONG_FOLDS = 2_000, 3


@dataclass(frozen=True)
class Stacking(Classifier):
    """An SVM, k-NN, C4.5 and a random forest under a meta-learner."""

    meta: str = setting("nb", "the meta-learner", choices=tuple(META_LEARNERS))
    folds: int | None = setting(None, f"inner folds; default: 10, or {LONG_FOLDS} past {LONG_ROWS:,} rows", low=2)
    calibrate: bool = setting(True, "false gives the paper's stack")

    holds_the_gil = True

    def fit(self, data: Dataset, context: Context) -> Chain:
        def opinions(rows: Dataset) -> Opinions:
            return Opinions(tuple(replace(learner.fit(rows, context), notes={}) for learner in BASE_LEARNERS))

        data = sample(data, MOST_ROWS, context.seed)
        folds = inner_folds(data, self.folds or (10 if len(data.y) <= LONG_ROWS else LONG_FOLDS), context.seed)
        heard = out_of_fold(data, folds, lambda fold: opinions(data.rows(fold.train)).transform(data.X[fold.test]))
        upper = data.rows(heard.rows).with_features(heard.values, "opinion ")

        def judge(rows: Dataset) -> Chain:
            return fit_recipe([META_LEARNERS[self.meta]], TrainingSet(rows, context)).whole_chain

        if not self.calibrate:
            meta = judge(upper)
            return Chain((opinions(data),), meta, held_out=meta.predict_proba(upper.X))
        scores = out_of_fold(
            upper,
            inner_folds(upper, 5, context.seed),
            lambda fold: evidence(judge(upper.rows(fold.train)).predict_proba(upper.X[fold.test])),
        )
        return calibrated((opinions(data), Evidence(judge(upper))), scores, upper)
