"""`fit_recipe`: from a recipe and training rows to probabilities and a decision."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fsclf.fitted.composite import Chain, Keep, Padded, Prior
from fsclf.fitted.linear import Softmax
from fsclf.learning.decision import Decision
from fsclf.learning.folds import Fold, inner_folds
from fsclf.learning.recall import cost_for_recall
from fsclf.learning.selection import NoInformation
from fsclf.learning.stages import TrainingSet
from fsclf.runtime.parallel import in_threads
from fsclf.runtime.progress import track

RECALL_FOLDS = 5


@dataclass(frozen=True)
class FittedRecipe:
    kept: np.ndarray  # the features that the recipe needs
    chain: Chain  # from those features to probabilities at the classes' shares in training
    cost: str  # the rule behind the decision
    decision: Decision

    @property
    def learned_nothing(self) -> bool:
        """Whether every row gets the class priors, as when no feature could be selected."""
        return not len(self.kept)

    @property
    def whole_chain(self) -> Chain:
        """The chain as it applies to all the features of the training rows."""
        return replace(self.chain, transforms=(Keep(self.kept), *self.chain.transforms))

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """The probabilities as they are printed, for rows that have all the features of the training rows."""
        return self.decision.probabilities(self.whole_chain.predict_proba(X))


def fit_recipe(steps: Sequence[Any], training: TrainingSet, min_recall: float | None = None) -> FittedRecipe:
    """Fit steps that end in a classifier, and settle the decision by the cost rule or else by `min_recall`."""
    cost = steps[-1].cost or training.context.cost
    if min_recall is not None:
        cost = repr(cost_for_recall(min_recall, _out_of_fold_positives(steps, training)))
    try:
        kept, chain = _fit_steps(steps, training)
    except NoInformation:
        kept, chain = np.empty(0, int), Chain((), Prior(training.data.priors))
    return FittedRecipe(kept, chain, cost, Decision.of(cost, training.data, training.context.base_rate))


def _fit_steps(steps: Sequence[Any], training: TrainingSet) -> tuple[np.ndarray, Chain]:
    seen = training.data.class_counts > 0
    if seen.sum() < 2:
        raise NoInformation
    stage, classifier, context = training.stage(steps[:-1]), steps[-1], training.context
    chain = classifier.fit(stage.data, replace(context, cost=classifier.cost or context.cost))
    if stage.trust < 1 and getattr(classifier, "calibrate", True):
        chain = _tempered(chain, stage.trust, stage.data.priors)
    scorer = chain.scorer if seen.all() else Padded(chain.scorer, seen)
    return stage.kept, replace(chain, transforms=(*stage.transforms, *chain.transforms), scorer=scorer)


def _out_of_fold_positives(steps: Sequence[Any], training: TrainingSet) -> np.ndarray:
    data = training.data

    def score_positives(fold: Fold) -> np.ndarray:
        chain = fit_recipe(steps, training.rows(fold.train)).whole_chain
        return chain.predict_proba(data.X[fold.test[data.y[fold.test] == 1]])

    folds = inner_folds(data, RECALL_FOLDS, training.context.seed)
    learned = np.vstack(list(track(in_threads(score_positives, folds, data.X.size), "recall: folds", len(folds))))
    return Decision.of("equal", data, training.context.base_rate).probabilities(learned)[:, 1]


def _tempered(chain: Chain, trust: float, priors: np.ndarray) -> Chain:
    """With its log-odds drawn towards the priors', as even its held-out rows helped to choose the features."""
    if not isinstance(link := chain.scorer, Softmax):
        return chain  # votes and naive Bayes make no claim to be calibrated
    anchor = (1 - trust) * np.log(priors)
    held_out = chain.held_out
    if held_out is not None and len(held_out):
        held_out = Softmax(trust, anchor).predict_proba(np.log(np.maximum(held_out, 1e-300)))
    notes = chain.notes | {"trust_in_selection": trust}
    return Chain(chain.transforms, Softmax(trust * link.slope, trust * link.bias + anchor), notes, held_out)
