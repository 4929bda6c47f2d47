"""AdaBoost (SAMME) with cost-sensitive naive Bayes as its base, so that the costs decide what counts as an error."""

from dataclasses import dataclass

import numpy as np

from fsclf.fitted.bayes import NaiveBayes
from fsclf.fitted.composite import Chain, Votes
from fsclf.fitted.linear import Softmax
from fsclf.learning.classifier import Classifier
from fsclf.learning.decision import Decision
from fsclf.learning.preparation import scaled
from fsclf.learning.step import Context, setting
from fsclf.steps.classifiers.bayes import fit_naive_bayes
from fsclf.tables.dataset import Dataset

TINY = 1e-10


@dataclass(frozen=True)
class AdaBoost(Classifier):
    """Boosted naive Bayes."""

    rounds: int = setting(10, "the most models", low=1, high=10_000)

    takes_weights = True

    def fit(self, data: Dataset, context: Context) -> Chain:
        prepared, costs = scaled(data, context.scale), Decision.of(context.cost, data, None).costs
        votes = self._boost(prepared.X, data, costs)
        return Chain((*prepared.transforms, votes), Softmax.of_log_odds(len(costs)))

    def _boost(self, X: np.ndarray, data: Dataset, costs: np.ndarray) -> Votes:
        members: list[NaiveBayes] = []
        vote_weights, row_weights = [], data.row_weights
        for _ in range(self.rounds):
            member = fit_naive_bayes(X, data, row_weights)
            wrong = (member.predict_proba(X) @ costs).argmin(axis=1) != data.y
            error = np.clip(np.average(wrong, weights=row_weights), TINY, 1 - TINY)
            vote_weight = np.log((1 - error) / error * (len(costs) - 1))
            if vote_weight > 0 or not members:
                members.append(member)
                vote_weights.append(max(vote_weight, TINY))
            if vote_weight <= 0 or not wrong.any():
                break
            row_weights = row_weights * np.exp(vote_weight * wrong)
            row_weights *= data.row_weights.sum() / row_weights.sum()
        return Votes(tuple(members), np.array(vote_weights) / sum(vote_weights), costs)
