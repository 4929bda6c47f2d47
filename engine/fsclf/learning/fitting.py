"""`fit_recipe`: from a recipe and training rows to calibrated probabilities and a decision."""

from dataclasses import dataclass, field, replace

import numpy as np

from fsclf.fitted.composite import Chain, Keep, Padded, Prior
from fsclf.learning.blanks import filled_from
from fsclf.learning.calibration import raw_scores
from fsclf.learning.classifier import CALIBRATION_FOLDS, Classifier
from fsclf.learning.decision import Decision, cost_for_recall
from fsclf.learning.out_of_fold import InnerFolds, OutOfFold, Split
from fsclf.learning.recipe import Recipe
from fsclf.learning.selection import NoInformation
from fsclf.learning.stages import Recoding, TrainingSet
from fsclf.tables.dataset import FEW_CATEGORIES


@dataclass(frozen=True)
class Learned:
    """What the steps of a recipe make of the training rows."""

    kept: np.ndarray  # the features that the recipe needs
    chain: Chain  # from those features to probabilities at the classes' shares in training
    out_of_fold: OutOfFold | None  # on the same scale, if the chain was calibrated
    failure: NoInformation | None = field(default=None, kw_only=True)  # why nothing was learned, if so

    @property
    def learned_nothing(self) -> bool:
        """Whether every row gets the class priors, as when no feature could be selected."""
        return not len(self.kept)

    @property
    def whole_chain(self) -> Chain:
        """The chain as it applies to all the features of the training rows."""
        return replace(self.chain, transforms=(Keep(self.kept), *self.chain.transforms))


@dataclass(frozen=True)
class FittedRecipe(Learned):
    cost: str  # the rule behind the decision
    decision: Decision

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """The probabilities as they are printed, for rows that have all the features of the training rows."""
        return self.decision.probabilities(self.whole_chain.predict_proba(X))


def fit_recipe(recipe: Recipe, training: TrainingSet, min_recall: float | None = None) -> FittedRecipe:
    """Fit a recipe that ends in a classifier, calibrate it, and settle the decision by the costs or `min_recall`."""
    learned = learn(recipe, training)
    cost = recipe.classifier.cost or training.context.cost
    if min_recall is not None:
        cost = repr(cost_for_recall(min_recall, *_held_out_positives(recipe, training)))
    decision = Decision.of(cost, training.data, training.context.base_rate)
    return FittedRecipe(learned.kept, learned.chain, learned.out_of_fold, cost, decision, failure=learned.failure)


def learn(recipe: Recipe, training: TrainingSet, inner: InnerFolds | None = None) -> Learned:
    """A recipe without its decision. A step that holds recipes of its own passes on its `inner` folds."""
    seen = training.data.class_counts > 0
    try:
        if seen.sum() < 2:
            raise NoInformation
        learned = _learn_seen_classes(recipe, training, inner)
    except NoInformation as failure:
        return Learned(np.empty(0, int), Chain((), Prior(training.data.priors)), None, failure=failure)
    if seen.all():
        return learned
    return Learned(learned.kept, replace(learned.chain, scorer=Padded(learned.chain.scorer, seen)), None)


def _learn_seen_classes(recipe: Recipe, training: TrainingSet, inner: InnerFolds | None) -> Learned:
    classifier, leading_steps = recipe.classifier, list(recipe.leading_steps)
    if not classifier.takes_raw_features:
        leading_steps.append(Recoding())
    elif classifier.overfits_large_categories and (training.data.columns.levels > FEW_CATEGORIES).any():
        leading_steps.append(Recoding(only_large_categories=True))
    stage = training.stage(leading_steps)
    context = replace(training.context, cost=classifier.cost or training.context.cost)
    inner = inner or InnerFolds(training.stage([]).data, training.context, splits=training.inner_splits)
    if classifier.calibrate:
        raw_chain, raw = classifier.fit_and_hold_out(stage.data, context, inner.followed_by(leading_steps))
        chain, out_of_fold = _calibrated(classifier, raw_chain, raw, inner)
    else:
        chain, out_of_fold = classifier.fit(stage.data, context), None

    kept, transforms = stage.kept, (*stage.transforms, *chain.transforms)
    if transforms and isinstance(transforms[0], Keep):  # the classifier itself needs only some of the features
        kept, transforms = kept[transforms[0].columns], transforms[1:]
    return Learned(kept, replace(chain, transforms=transforms), out_of_fold)


def _calibrated(
    classifier: Classifier, chain: Chain, raw: OutOfFold, inner: InnerFolds
) -> tuple[Chain, OutOfFold | None]:
    if not len(raw.rows):
        return chain, None
    scores = raw_scores(chain, raw.probabilities, classifier.smoothing)
    link = classifier.fit_link(scores, raw.rows, inner.data)
    return classifier.with_link(chain, link), OutOfFold(raw.rows, link.predict_proba(scores))


def _held_out_positives(recipe: Recipe, training: TrainingSet) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities that positive rows get from the whole recipe when it has not seen them, and their weights."""
    data, context = training.data, training.context

    def fit_and_score(split: Split) -> np.ndarray:
        X = filled_from(split.train, recipe.classifier, split.test.X)
        return learn(recipe, TrainingSet(split.train, context)).whole_chain.predict_proba(X)

    inner = InnerFolds(data, context)
    rows, probabilities = inner.predict(inner.draw(CALIBRATION_FOLDS), fit_and_score)
    is_positive = data.y[rows] == 1
    as_printed = Decision.of("equal", data, context.base_rate).probabilities(probabilities[is_positive])
    return as_printed[:, 1], data.row_weights[rows[is_positive]]
