"""A blend of the recipes that suit the table's shape, weighted by their out-of-fold predictions.

The budget is a number of recipes and of folds, so the result does not depend on the machine's speed.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fsclf.fitted.composite import Blend, Chain
from fsclf.learning.classifier import FoldingClassifier
from fsclf.learning.fitting import learn
from fsclf.learning.folds import independent_rows, sample, tested_rows
from fsclf.learning.metrics import roc_auc
from fsclf.learning.out_of_fold import InnerFolds, OutOfFold
from fsclf.learning.recipe import Recipe
from fsclf.learning.stages import TrainingSet
from fsclf.learning.step import Context, setting
from fsclf.steps.parsing import parse
from fsclf.tables.dataset import Dataset

FOR_WIDE = ("svm:kernel=linear", "fcbf+knn", "fcbf+rf", "logistic", "fcbf+svm")
FOR_LONG = (
    "xgboost:rate=0.1:depth=6:columns=0.7:ridge=3:leaf=0.3:bins=128",
    "scorecard:max_features=60:max_bins=30:min_share=0.002:double=200",  # so fine that it is a smooth additive model
    "xgboost:rate=0.15:depth=2:columns=0.3",
    "logistic",
    "svm:c=1",
    "rf:cuts=random:trees=30:leaf=3:features=0.2",
)
ALSO_FOR_SHORT = ("rf:trees=40",)  # it seldom helps on a long table, where it would double the time
SHORT_ROWS = 2_000
CONTEST_ROWS = 30_000  # the contest on a longer table is held on a sample
ENOUGH_TO_WEIGH = 100  # rows of the rarest class; weights fitted on fewer are noise
GREEDY_STEPS = 20


@dataclass(frozen=True)
class Auto(FoldingClassifier):
    """The calibrated blend of the best of a few recipes; `inspect` shows the leaderboard."""

    budget: int = setting(len(FOR_LONG + ALSO_FOR_SHORT), "how many recipes of the short list to try", low=1)
    folds: int = setting(5, "inner folds", low=2)

    holds_the_gil = True
    takes_weights = True
    takes_raw_features = True

    def fit_and_hold_out(self, data: Dataset, context: Context, inner: InnerFolds) -> tuple[Chain, OutOfFold]:
        recipes, training = self._short_list(data), TrainingSet(data, context)
        folds = inner.draw(self.folds, most_rows=CONTEST_ROWS)
        if not folds:
            return learn(recipes[0], training).whole_chain, inner.joined([], [])

        # The contest gives each recipe's calibrated probabilities, as rows by recipes by classes.
        rows, contest = tested_rows(folds), replace(inner, fixed=folds)
        sampled = TrainingSet(sample(data, CONTEST_ROWS, context.seed), context)
        contenders = [learn(recipe, sampled, contest) for recipe in recipes]
        priors = np.tile(data.priors, (len(rows), 1))
        probabilities = np.stack([c.out_of_fold.probabilities if c.out_of_fold else priors for c in contenders], axis=1)

        of_true_class = probabilities[np.arange(len(rows)), :, data.y[rows]]
        if independent_rows(data).min() >= ENOUGH_TO_WEIGH:
            weights = _greedy(of_true_class, data.row_weights[rows])
        else:
            weights = _equal_among_the_best(of_true_class)

        chosen = np.flatnonzero(weights)
        if len(data.y) > CONTEST_ROWS:
            members = [learn(recipes[at], training).whole_chain for at in chosen]
        else:
            members = [contenders[at].whole_chain for at in chosen]
        blend = Blend(tuple(replace(member, notes={}) for member in members), weights[chosen])
        notes = {"leaderboard": _leaderboard(recipes, weights, data.y[rows], probabilities)}
        return Chain((), blend, notes), OutOfFold(rows, np.einsum("rmc,m->rc", probabilities, weights))

    def _short_list(self, data: Dataset) -> list[Recipe]:
        rows, features = data.X.shape
        texts: tuple[str, ...] = FOR_WIDE if features > rows else FOR_LONG
        if features <= rows <= SHORT_ROWS:
            texts += ALSO_FOR_SHORT
        recipes = [parse(text) for text in texts]
        if len(data.classes) > 2:
            recipes = [recipe for recipe in recipes if not recipe.classifier.needs_two_classes]
        if data.weights is not None:
            recipes = [recipe for recipe in recipes if not recipe.blind_to_weights]
        return recipes[: self.budget]


def _greedy(of_true_class: np.ndarray, row_weights: np.ndarray) -> np.ndarray:
    """Caruana's ensemble selection: keep adding, with replacement, the recipe that lowers the log loss most."""
    picks = np.zeros(of_true_class.shape[1])
    for step in range(1, GREEDY_STEPS + 1):
        with_each_added = ((of_true_class @ picks)[:, None] + of_true_class) / step
        picks[(row_weights @ _log_losses(with_each_added)).argmin()] += 1
    return picks / GREEDY_STEPS


def _equal_among_the_best(of_true_class: np.ndarray) -> np.ndarray:
    """Equal weights for the recipes whose squared error is within three standard errors of the best one's."""
    errors = np.square(1 - of_true_class)
    behind = errors - errors[:, [errors.mean(axis=0).argmin()]]
    close = behind.mean(axis=0) <= 3 * behind.std(axis=0) / np.sqrt(len(behind))
    return close / close.sum()


def _leaderboard(
    recipes: list[Recipe], weights: np.ndarray, y: np.ndarray, probabilities: np.ndarray
) -> list[dict[str, Any]]:
    losses = _log_losses(probabilities[np.arange(len(y)), :, y]).mean(axis=0)
    return [
        {
            "recipe": recipes[at].text,
            "weight": float(weights[at]),
            "inner_log_loss": float(losses[at]),
            "inner_roc_auc": roc_auc(y, probabilities[:, at]),
        }
        for at in np.argsort(losses, kind="stable")
    ]


def _log_losses(of_true_class: np.ndarray) -> np.ndarray:
    return -np.log(np.maximum(of_true_class, 1e-4))
