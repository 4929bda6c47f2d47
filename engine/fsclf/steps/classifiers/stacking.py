"""The stack of Xiong, Ye and Wu (2021).

An SVM, nearest neighbours, C4.5 and a random forest give out-of-fold probabilities, a meta-learner trains on
those, and the four are refitted on all rows. One departure: the result is calibrated, unless `calibrate=false`.
"""

from dataclasses import dataclass, replace

import numpy as np

from fsclf.fitted.composite import Chain, Opinions
from fsclf.fitted.linear import Linear, Softmax
from fsclf.learning.classifier import CALIBRATION_FOLDS, ENOUGH_TO_CALIBRATE, Classifier
from fsclf.learning.folds import Fold, sample, tested_rows
from fsclf.learning.out_of_fold import InnerFolds, OutOfFold
from fsclf.learning.stages import Recoding
from fsclf.learning.step import Context, setting
from fsclf.steps.classifiers.bayes import Bayes
from fsclf.steps.classifiers.c45 import C45
from fsclf.steps.classifiers.forest import RandomForest
from fsclf.steps.classifiers.knn import Knn
from fsclf.steps.classifiers.svm import Svm
from fsclf.tables.dataset import Dataset

BASE_LEARNERS = tuple(learner(calibrate=False) for learner in (Svm, Knn, C45, RandomForest))
META_LEARNERS: dict[str, Classifier] = {"nb": Bayes(), "knn": Knn(), "c45": C45(), "svm": Svm()}
MOST_ROWS = 20_000  # a longer table is sampled
LONG_ROWS, LONG_FOLDS = 2_000, 3


@dataclass(frozen=True)
class Stacking(Classifier):
    """An SVM, k-NN, C4.5 and a random forest under a meta-learner."""

    meta: str = setting("nb", "the meta-learner", choices=tuple(META_LEARNERS))
    folds: int | None = setting(None, f"inner folds; default: 10, or {LONG_FOLDS} past {LONG_ROWS:,} rows", low=2)

    holds_the_gil = True
    memorises = True

    @property
    def smoothing(self) -> float:
        return META_LEARNERS[self.meta].smoothing

    def fit(self, data: Dataset, context: Context) -> Chain:
        return self._stack(data, context)[0]

    def fit_and_hold_out(self, data: Dataset, context: Context, inner: InnerFolds) -> tuple[Chain, OutOfFold]:
        """Each fold gets its own base learners, and a meta-learner that has not seen its rows."""
        chain, folds, opinions = self._stack(data, context)
        rows = tested_rows(folds)
        if set(inner.leading_steps) == {Recoding()}:  # nothing was chosen beforehand, so the stack's own folds will do
            new_opinions = [opinions.X[np.isin(rows, fold.test)] for fold in folds]
        else:
            folds = inner.draw(CALIBRATION_FOLDS, enough=ENOUGH_TO_CALIBRATE, most_rows=MOST_ROWS)
            new_opinions = _opinions_by_fold(inner, folds, context)
        probabilities = [
            self._meta_learner(opinions.rows(np.flatnonzero(~np.isin(rows, fold.test))), context).predict_proba(X)
            for fold, X in zip(folds, new_opinions)
        ]
        return chain, inner.joined(folds, probabilities)

    def _stack(self, data: Dataset, context: Context) -> tuple[Chain, list[Fold], Dataset]:
        """The stack, its folds, and the base learners' opinions of the rows that those folds held out."""
        own = InnerFolds(data, context)
        folds = own.draw(self.folds or (10 if len(data.y) <= LONG_ROWS else LONG_FOLDS), most_rows=MOST_ROWS)
        X = np.vstack([np.empty((0, len(BASE_LEARNERS) * len(data.classes))), *_opinions_by_fold(own, folds, context)])
        opinions = data.rows(tested_rows(folds)).with_features(X, "opinion ")
        base = _base_learners(sample(data, MOST_ROWS, context.seed), context)
        return Chain((base,), self._meta_learner(opinions, context)), folds, opinions

    def _meta_learner(self, opinions: Dataset, context: Context) -> Chain:
        if opinions.class_counts.all():
            return replace(META_LEARNERS[self.meta].fit(opinions, context), notes={})
        classes = len(opinions.classes)  # some class has no held-out row to learn from, so the four count equally
        total = Linear(np.tile(np.eye(classes), (len(BASE_LEARNERS), 1)), np.zeros(classes))
        return Chain((total,), Softmax.of_log_odds(classes))


def _base_learners(data: Dataset, context: Context) -> Opinions:
    return Opinions(tuple(replace(learner.fit(data, context), notes={}) for learner in BASE_LEARNERS))


def _opinions_by_fold(inner: InnerFolds, folds: list[Fold], context: Context) -> list[np.ndarray]:
    return inner.map(folds, lambda split: _base_learners(split.train, context).transform(split.test.X))
