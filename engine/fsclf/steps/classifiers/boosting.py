"""Gradient-boosted trees by XGBoost, which takes missing values and categories as they are."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fsclf.fitted.boosted import Boosted
from fsclf.fitted.composite import Chain
from fsclf.fitted.linear import Softmax
from fsclf.learning.calibration import OutOfFold, calibrated
from fsclf.learning.folds import Fold, inner_folds, tested_rows
from fsclf.learning.step import Classifier, Context, setting
from fsclf.runtime.parallel import in_threads, jobs
from fsclf.tables.dataset import Dataset

MOST_TREES = 2_000
CHECK_EVERY, PATIENCE = 0.5, 2.0  # in trees times the learning rate
MORE_ROWS_MORE_TREES = 1.1
REFIT_ROWS = 50_000  # a longer table can spare its held-out rows
CELLS_PER_THREAD = 200_000


@dataclass(frozen=True)
class Xgboost(Classifier):
    """Gradient-boosted trees, as many as help on held-out training rows."""

    trees: int | None = setting(None, "how many; default: stop early on an inner fold", low=1)
    rate: float = setting(0.1, "the learning rate", low=1e-4, high=1)
    depth: int = setting(4, "the greatest depth", low=1, high=30)
    rows: float = setting(0.8, "the share of rows for each tree", low=1e-3, high=1)
    columns: float = setting(0.5, "the share of features for each tree", low=1e-6, high=1)
    leaf: float = setting(1.0, "the least weight in a leaf")
    ridge: float = setting(1.0, "the penalty on leaf values")
    bins: int = setting(64, "the most bins for a numeric feature", low=2, high=65_536)
    calibrate: bool = setting(True, "fit the probabilities on the same inner fold")

    takes_monotone = True

    def fit(self, data: Dataset, context: Context) -> Chain:
        if self.trees:
            return _uncalibrated(self.boost(self.binned(data), data, context, self.trees), data, np.empty(0))
        folds = inner_folds(data, 5 if len(data.y) <= REFIT_ROWS else 10, context.seed)
        return self.fit_by_folds(data, folds[-1:], context)

    def fit_by_folds(self, data: Dataset, folds: list[Fold], context: Context) -> Chain:
        runs = in_threads(lambda fold: self.stopped_early(*self.binned_fold(data, fold), data, context), folds)
        boosters, probabilities = zip(*runs)
        booster, held_out = boosters[-1], np.vstack(probabilities)
        if len(data.y) <= REFIT_ROWS or data.periods is not None:
            trees = np.mean([each.num_boosted_rounds() for each in boosters]) * MORE_ROWS_MORE_TREES
            booster = self.boost(self.binned(data), data, context, round(trees))
        if not self.calibrate:
            return _uncalibrated(booster, data, held_out)
        return calibrated_mean([booster], OutOfFold(tested_rows(folds), np.log(held_out)), data)

    def binned(self, data: Dataset, rows: np.ndarray | None = None, like: Any = None) -> Any:
        import xgboost

        X, y = (data.X, data.y) if rows is None else (data.X.astype(np.float32)[rows], data.y[rows])
        # XGBoost compares the types anew for every tree, so they are named only if any is a category.
        types = ["c" if levels else "q" for levels in data.columns.levels] if data.columns.categories else None
        return xgboost.QuantileDMatrix(
            X, y, ref=like, max_bin=self.bins, feature_types=types, enable_categorical=True, nthread=_threads(data.X)
        )

    def binned_fold(self, data: Dataset, fold: Fold) -> tuple[Any, Any]:
        training = self.binned(data, fold.train)
        return training, self.binned(data, fold.test, training)

    def boost(self, training: Any, data: Dataset, context: Context, trees: int) -> Any:
        booster = self._booster([training], data, context)
        for number in range(trees):
            booster.update(training, number)
        return booster

    def stopped_early(self, training: Any, judging: Any, data: Dataset, context: Context) -> tuple[Any, np.ndarray]:
        """The booster at the round of least held-out log loss, and its probabilities for the held-out rows."""
        booster, y = self._booster([training, judging], data, context), judging.get_label().astype(int)
        stride, least, best = math.ceil(CHECK_EVERY / self.rate), np.inf, 0
        for trees in range(stride, MOST_TREES + stride, stride):
            for number in range(trees - stride, trees):
                booster.update(training, number)
            margins = booster.predict(judging, output_margin=True, validate_features=False)
            probabilities = _link(data).predict_proba(margins.reshape(len(y), -1).astype(float))
            if (loss := -np.log(probabilities[np.arange(len(y)), y]).mean()) < least - 1e-5:
                least, best, held_out = loss, trees, probabilities
            elif trees - best >= PATIENCE / self.rate:
                break
        return booster[:best], held_out

    def _booster(self, matrices: list[Any], data: Dataset, context: Context) -> Any:
        import xgboost

        classes = len(data.classes)
        parameters = {
            **(
                {"objective": "binary:logistic"}
                if classes == 2
                else {"objective": "multi:softprob", "num_class": classes}
            ),
            "eta": self.rate,
            "max_depth": self.depth,
            "subsample": self.rows,
            "colsample_bytree": self.columns,
            "min_child_weight": self.leaf * min(1, data.class_counts.min() / 50),  # or tiny classes never get a leaf
            "lambda": self.ridge,
            "max_bin": self.bins,
            "seed": context.seed,
            "nthread": _threads(data.X),
            "verbosity": 0,
        }
        if context.monotone:
            parameters["monotone_constraints"] = tuple(context.monotone.get(name, 0) for name in data.columns.names)
        return xgboost.Booster(parameters, matrices)


def calibrated_mean(boosters: list[Any], log_probabilities: OutOfFold, data: Dataset) -> Chain:
    """Left alone, boosted trees give a rare class too little probability on new rows."""
    notes = {"trees": sum(booster.num_boosted_rounds() for booster in boosters)}
    return replace(calibrated((Boosted.of(boosters),), log_probabilities, data), notes=notes)


def _uncalibrated(booster: Any, data: Dataset, held_out: np.ndarray) -> Chain:
    return Chain((Boosted.of([booster]),), _link(data), {"trees": booster.num_boosted_rounds()}, held_out)


def _threads(X: np.ndarray) -> int:
    """On a small table threads mostly wait for each other, and on a busy machine they wait a hundred times longer."""
    return min(jobs(), 1 + X.size // CELLS_PER_THREAD)


def _link(data: Dataset) -> Softmax:
    return Softmax(1.0, np.zeros(len(data.classes)))
