"""AdaBoost (SAMME) with cost-sensitive naive Bayes as its base, so that the costs decide what counts as an error.

The vote is calibrated on inner folds, since its shares are not probabilities.
"""

from dataclasses import dataclass

import numpy as np

from fsclf.fitted.bayes import NaiveBayes
from fsclf.fitted.composite import Chain, Votes
from fsclf.learning.calibration import calibrated, out_of_fold
from fsclf.learning.decision import Decision
from fsclf.learning.folds import inner_folds
from fsclf.learning.preparation import scaled
from fsclf.learning.step import Classifier, Context, setting
from fsclf.steps.classifiers.bayes import fit_naive_bayes
from fsclf.tables.dataset import Dataset

CALIBRATION_FOLDS = 3


@dataclass(frozen=True)
class AdaBoost(Classifier):
    """Boosted naive Bayes."""

    rounds: int = setting(10, "the most models", low=1, high=10_000)

    def fit(self, data: Dataset, context: Context) -> Chain:
        prepared, costs = scaled(data, context.scale), Decision.of(context.cost, data, None).costs
        X = prepared.X
        scores = out_of_fold(
            data,
            inner_folds(data, CALIBRATION_FOLDS, context.seed),
            lambda fold: self._boost(X[fold.train], data.rows(fold.train), costs).transform(X[fold.test]),
        )
        return calibrated((*prepared.transforms, self._boost(X, data, costs)), scores, data)

    def _boost(self, X: np.ndarray, data: Dataset, costs: np.ndarray) -> Votes:
        members: list[NaiveBayes] = []
        weights, says = np.ones(len(X)), []
        for _ in range(self.rounds):
            member = fit_naive_bayes(X, data, weights / weights.mean())
            wrong = (member.predict_proba(X) @ costs).argmin(axis=1) != data.y
            error = np.clip(np.average(wrong, weights=weights), 1e-10, 1 - 1e-10)
            say = np.log((1 - error) / error * (len(costs) - 1))
            if say > 0 or not members:
                members.append(member)
                says.append(max(say, 1e-10))
            if say <= 0 or not wrong.any():
                break
            weights = weights * np.exp(say * wrong)
        return Votes(tuple(members), np.array(says) / sum(says), costs)
