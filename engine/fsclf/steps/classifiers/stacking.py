"""The stack of Xiong, Ye and Wu (2021).

An SVM, nearest neighbours, C4.5 and a random forest give out-of-fold probabilities, a meta-learner trains on
those, and the four are refitted on all rows. Two departures, both undone by `calibrate=false`: any selection before
the stack is redone in each of its folds, and the result is calibrated.
"""

from dataclasses import dataclass, replace

import numpy as np

from fsclf.fitted.composite import Blend, Chain, Opinions
from fsclf.learning.classifier import Classifier, FoldingClassifier
from fsclf.learning.folds import sample
from fsclf.learning.out_of_fold import InnerFolds, OutOfFold
from fsclf.learning.step import Context, setting
from fsclf.steps.classifiers.bayes import Bayes
from fsclf.steps.classifiers.c45 import C45
from fsclf.steps.classifiers.forest import RandomForest
from fsclf.steps.classifiers.knn import Knn
from fsclf.steps.classifiers.svm import Svm
from fsclf.tables.dataset import Dataset

BASE_LEARNERS = (Svm(), Knn(k=5), C45(), RandomForest())
META_LEARNERS: dict[str, Classifier] = {"nb": Bayes(), "knn": Knn(), "c45": C45(), "svm": Svm()}
MOST_ROWS = 20_000  # a longer table is sampled
LONG_ROWS, LONG_FOLDS = 2_000, 3


@dataclass(frozen=True)
class Stacking(FoldingClassifier):
    """An SVM, k-NN, C4.5 and a random forest under a meta-learner."""

    meta: str = setting("nb", "the meta-learner", choices=tuple(META_LEARNERS))
    folds: int | None = setting(None, f"inner folds; default: 10, or {LONG_FOLDS} past {LONG_ROWS:,} rows", low=2)

    holds_the_gil = True

    @property
    def smoothing(self) -> float:
        return META_LEARNERS[self.meta].smoothing

    def fit_and_hold_out(self, data: Dataset, context: Context, inner: InnerFolds) -> tuple[Chain, OutOfFold]:
        def base_learners(rows: Dataset) -> Opinions:
            return Opinions(tuple(replace(learner.fit(rows, context), notes={}) for learner in BASE_LEARNERS))

        base = base_learners(sample(data, MOST_ROWS, context.seed))
        folds = inner.draw(self.folds or (10 if len(data.y) <= LONG_ROWS else LONG_FOLDS), most_rows=MOST_ROWS)
        held_out = inner.predict(folds, lambda split: base_learners(split.train).transform(split.test.X))
        opinions = data.rows(held_out.rows).with_features(held_out.probabilities, "opinion ")
        if not opinions.class_counts.all():  # the meta-learner cannot learn every class, so the four count equally
            mean = Blend(base.members, np.full(len(base.members), 1 / len(base.members)))
            return Chain((), mean), inner.joined([], [])

        meta, of_meta = META_LEARNERS[self.meta].fit_and_hold_out(opinions, context, InnerFolds(opinions, context))
        chain = Chain((base, *meta.transforms), meta.scorer)
        return chain, OutOfFold(held_out.rows[of_meta.rows], of_meta.probabilities)
