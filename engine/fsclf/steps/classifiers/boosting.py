"""Gradient-boosted trees by XGBoost, which takes missing values and a few categories as they are."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fsclf.fitted.boosted import Boosted
from fsclf.fitted.composite import Chain
from fsclf.fitted.linear import Softmax
from fsclf.learning.classifier import FoldingClassifier
from fsclf.learning.out_of_fold import InnerFolds, OutOfFold, Split
from fsclf.learning.step import Context, setting
from fsclf.runtime.parallel import jobs
from fsclf.tables.dataset import Dataset

if TYPE_CHECKING:
    from xgboost import Booster, DMatrix

MOST_TREES = 2_000
TREES_WITHOUT_FOLDS = 30  # where no rows can be held out to say how many help
CHECK_EVERY, PATIENCE = 0.5, 2.0  # in trees times the learning rate
MORE_ROWS_MORE_TREES = 1.1
ENOUGH_TO_STOP_EARLY = 20  # held-out rows of every class
REFIT_ROWS = 50_000  # a longer table can spare its held-out rows
CELLS_PER_THREAD = 200_000


@dataclass(frozen=True)
class Xgboost(FoldingClassifier):
    """Gradient-boosted trees, as many as help on held-out training rows."""

    trees: int | None = setting(None, "how many; default: stop early on inner folds", low=1)
    rate: float = setting(0.1, "the learning rate", low=1e-4, high=1)
    depth: int = setting(4, "the greatest depth", low=1, high=30)
    rows: float = setting(0.8, "the share of rows for each tree", low=1e-3, high=1)
    columns: float = setting(0.5, "the share of features for each tree", low=1e-6, high=1)
    leaf: float = setting(1.0, "the least weight in a leaf")
    ridge: float = setting(1.0, "the penalty on leaf values")
    bins: int = setting(64, "the most bins for a numeric feature", low=2, high=65_536)

    takes_monotone = True
    takes_raw_features = True
    overfits_large_categories = True
    takes_weights = True

    def fit(self, data: Dataset, context: Context) -> Chain:
        if not self.trees:
            return super().fit(data, context)
        return mean_of([self.boost(self.binned(data), data, context, self.trees)], data)

    def fit_and_hold_out(self, data: Dataset, context: Context, inner: InnerFolds) -> tuple[Chain, OutOfFold]:
        if self.trees:
            return self.fit(data, context), self.hold_out(context, inner)
        is_long = len(data.y) > REFIT_ROWS
        folds = inner.draw(10 if is_long else 5, enough=ENOUGH_TO_STOP_EARLY)

        runs = inner.map(folds, lambda split: self.stopped_early(self.binned_split(split), split, context))
        boosters = [booster for booster, _ in runs]
        out_of_fold = inner.joined(folds, [probabilities for _, probabilities in runs])

        # The folds' own boosters serve as the model where one more, on all the rows, would gain little.
        saw_enough = (is_long and len(folds) == 1) or inner.fixed is not None  # a contest uses every fold
        if saw_enough and data.periods is None and not inner.leading_steps:
            return mean_of(boosters, data), out_of_fold
        best_counts = [booster.num_boosted_rounds() for booster in boosters] or [TREES_WITHOUT_FOLDS]
        trees = round(np.mean(best_counts) * MORE_ROWS_MORE_TREES)
        return mean_of([self.boost(self.binned(data), data, context, trees)], data), out_of_fold

    def binned(self, data: Dataset, like: "DMatrix | None" = None) -> "DMatrix":
        """The rows in XGBoost's histogram bins, which are those of `like` if that is given."""
        import xgboost

        # XGBoost compares the types anew for every tree, so they are named only if any is a category.
        types = ["c" if levels else "q" for levels in data.columns.levels] if data.columns.categories else None
        return xgboost.QuantileDMatrix(
            data.X.astype(np.float32),
            data.y,
            weight=data.weights,
            ref=like,
            max_bin=self.bins,
            feature_types=types,
            enable_categorical=True,
            nthread=_threads(data),
        )

    def binned_split(self, split: Split) -> tuple["DMatrix", "DMatrix"]:
        training = self.binned(split.train)
        return training, self.binned(split.test, like=training)

    def boost(self, training: "DMatrix", data: Dataset, context: Context, trees: int) -> "Booster":
        booster = self._booster([training], data, context)
        for number in range(trees):
            booster.update(training, number)
        return booster

    def stopped_early(
        self, binned: tuple["DMatrix", "DMatrix"], split: Split, context: Context
    ) -> tuple["Booster", np.ndarray]:
        """The booster at the round of least held-out log loss, and its probabilities for the held-out rows."""
        training, held_out = binned
        booster, y = self._booster([training, held_out], split.train, context), split.test.y
        link = Softmax.of_log_odds(len(split.train.classes))
        stride = math.ceil(CHECK_EVERY / self.rate)
        least_loss, best_count = np.inf, 0
        for trees in range(stride, MOST_TREES + stride, stride):
            for number in range(trees - stride, trees):
                booster.update(training, number)
            margins = booster.predict(held_out, output_margin=True, validate_features=False)
            probabilities = link.predict_proba(margins.reshape(len(y), -1).astype(float))
            loss = -np.average(np.log(probabilities[np.arange(len(y)), y]), weights=split.test.weights)
            if loss < least_loss - 1e-5:
                least_loss, best_count, best_probabilities = loss, trees, probabilities
            elif trees - best_count >= PATIENCE / self.rate:
                break
        return booster[:best_count], best_probabilities

    def _booster(self, matrices: list["DMatrix"], data: Dataset, context: Context) -> "Booster":
        import xgboost

        parameters = {
            "objective": "binary:logistic",
            "eta": self.rate,
            "max_depth": self.depth,
            "subsample": self.rows,
            "colsample_bytree": self.columns,
            "min_child_weight": self.leaf * min(1, data.class_weights.min() / 50),  # or tiny classes never get a leaf
            "lambda": self.ridge,
            "max_bin": self.bins,
            "seed": context.seed,
            "nthread": _threads(data),
        }
        if len(data.classes) > 2:
            parameters |= {"objective": "multi:softprob", "num_class": len(data.classes)}
        if context.monotone:
            parameters["monotone_constraints"] = tuple(context.monotone.get(name, 0) for name in data.columns.names)
        return xgboost.Booster(parameters, matrices)


def mean_of(boosters: list["Booster"], data: Dataset) -> Chain:
    """The chain that averages the log-odds of these boosters."""
    trees = sum(booster.num_boosted_rounds() for booster in boosters)
    return Chain((Boosted.of(boosters),), Softmax.of_log_odds(len(data.classes)), {"trees": trees})


def _threads(data: Dataset) -> int:
    """On a small table threads mostly wait for each other, and on a busy machine they wait a hundred times longer."""
    return min(jobs(), 1 + data.X.size // CELLS_PER_THREAD)
