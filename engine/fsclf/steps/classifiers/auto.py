"""A blend of the recipes that suit the table's shape, weighted by their out-of-fold predictions.

The budget is a number of recipes and of folds, so the result does not depend on the machine's speed.
"""

from dataclasses import dataclass, replace

import numpy as np

from fsclf.fitted.composite import Blend, Chain, Evidence, evidence
from fsclf.learning.calibration import OutOfFold, calibrated
from fsclf.learning.fitting import fit_recipe
from fsclf.learning.folds import Fold, inner_folds, sample, tested_rows
from fsclf.learning.metrics import roc_auc
from fsclf.learning.recipe import Recipe
from fsclf.learning.stages import TrainingSet
from fsclf.learning.step import Classifier, Context, setting
from fsclf.runtime.parallel import in_threads
from fsclf.steps.parsing import parse
from fsclf.tables.dataset import Dataset

FOR_WIDE = ("svm:kernel=linear", "fcbf+knn", "fcbf+rf", "logistic", "fcbf+svm")
FOR_LONG = (
    "xgboost:rate=0.05:depth=3:columns=0.3:calibrate=false",
    "svm:c=1",
    "xgboost:rate=0.05:depth=6:columns=0.7:leaf=0.3:calibrate=false",
    "logistic",
    "rf:leaf=3:trees=50",
    "xgboost:rate=0.05:depth=4:columns=0.5:rows=0.6:bins=256:calibrate=false",
)
CONTEST_ROWS = 30_000  # the contest on a longer table is held on a sample
ENOUGH_TO_WEIGH = 100  # rows of the rarest class; weights fitted on fewer are noise
GREEDY_STEPS = 20


@dataclass(frozen=True)
class Auto(Classifier):
    """The calibrated blend of the best of a few recipes; `inspect` shows the leaderboard."""

    budget: int = setting(len(FOR_LONG), "how many recipes of the short list to try", low=1)
    folds: int = setting(5, "inner folds", low=2)

    holds_the_gil = True

    def fit(self, data: Dataset, context: Context) -> Chain:
        recipes = [parse(text) for text in (FOR_WIDE if data.X.shape[1] > len(data.y) else FOR_LONG)[: self.budget]]
        some = sample(data, CONTEST_ROWS, context.seed)
        heard, fitted = _contest(recipes, some, inner_folds(some, self.folds, context.seed), context)
        y = some.y[heard.rows]
        given = heard.values[np.arange(len(y)), :, y]  # rows by recipes: the probability of the true class
        weights = _greedy(given) if some.class_counts.min() >= ENOUGH_TO_WEIGH else _equal_among_the_best(given)

        training, chosen = TrainingSet(data, context), np.flatnonzero(weights)

        def member(recipe: Recipe) -> Chain:
            chain = (
                fitted[recipe] if some is data and recipe in fitted else fit_recipe(recipe.steps, training).whole_chain
            )
            return replace(chain, notes={})

        members = in_threads(member, [recipes[at] for at in chosen], data.X.size)
        blended = OutOfFold(heard.rows, evidence(np.einsum("rmc,m->rc", heard.values, weights)))
        chain = calibrated((Evidence(Blend(tuple(members), weights[chosen])),), blended, some)
        losses = _losses(given).mean(axis=0)
        leaderboard = [
            {
                "recipe": recipes[at].text,
                "weight": float(weights[at]),
                "inner_log_loss": float(losses[at]),
                "inner_roc_auc": roc_auc(y, heard.values[:, at]),
            }
            for at in np.argsort(losses, kind="stable")
        ]
        return replace(chain, notes={"leaderboard": leaderboard})


def _contest(
    recipes: list[Recipe], data: Dataset, folds: list[Fold], context: Context
) -> tuple[OutOfFold, dict[Recipe, Chain]]:
    """Out-of-fold probabilities as rows by recipes by classes, and the models that came of finding them.

    A step that needs folds of its own is lent these, rather than making more within each.
    """
    lent = [recipe for recipe in recipes if hasattr(recipe.steps[0], "fit_by_folds")]
    fitted = {recipe: recipe.steps[0].fit_by_folds(data, folds, context) for recipe in lent}
    others = [recipe for recipe in recipes if recipe not in fitted]

    def score_others(fold: Fold) -> list[np.ndarray]:
        training, X = TrainingSet(data.rows(fold.train), context), data.X[fold.test]
        return [fit_recipe(recipe.steps, training).whole_chain.predict_proba(X) for recipe in others]

    by_fold = list(in_threads(score_others, folds, data.X.size))
    heard = {recipe: chain.held_out for recipe, chain in fitted.items()}
    heard |= {recipe: np.vstack([scores[at] for scores in by_fold]) for at, recipe in enumerate(others)}
    return OutOfFold(tested_rows(folds), np.stack([heard[recipe] for recipe in recipes], axis=1)), fitted


def _greedy(given: np.ndarray) -> np.ndarray:
    """Caruana's ensemble selection: keep adding, with replacement, the recipe that lowers the log loss most."""
    picks = np.zeros(given.shape[1])
    for step in range(1, GREEDY_STEPS + 1):
        picks[_losses(((given @ picks)[:, None] + given) / step).sum(axis=0).argmin()] += 1
    return picks / GREEDY_STEPS


def _equal_among_the_best(given: np.ndarray) -> np.ndarray:
    """Equal weights for the recipes whose squared error is within three standard errors of the best one's."""
    errors = np.square(1 - given)
    behind = errors - errors[:, [errors.mean(axis=0).argmin()]]
    close = behind.mean(axis=0) <= 3 * behind.std(axis=0) / np.sqrt(len(behind))
    return close / close.sum()


def _losses(given: np.ndarray) -> np.ndarray:
    return -np.log(np.maximum(given, 1e-4))
