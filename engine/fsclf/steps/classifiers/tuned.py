"""The tuned steps: XGBoost, the SVM and the random forest, each with its search space."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from fsclf.fitted.composite import Chain
from fsclf.learning.calibration import OutOfFold
from fsclf.learning.folds import Fold, inner_folds, sample, tested_rows
from fsclf.learning.metrics import roc_auc
from fsclf.learning.step import Context, setting
from fsclf.learning.tuning import Range, Result, Settings, Trial, Tuned
from fsclf.runtime.parallel import in_threads
from fsclf.steps.classifiers.boosting import MORE_ROWS_MORE_TREES, Xgboost, calibrated_mean
from fsclf.steps.classifiers.forest import RandomForest
from fsclf.steps.classifiers.svm import Svm
from fsclf.tables.dataset import Dataset

TUNING_ROWS = 50_000  # settings for a longer table are searched on a sample
TUNING_BINS = 32
SLOWER = 3  # the final boosters take this many times smaller steps


@dataclass(frozen=True)
class TunedXgboost(Tuned):
    """XGBoost with its settings found by Bayesian optimisation."""

    best: int = setting(3, "average the models of this many best trials", low=1)

    takes_monotone = True
    space: ClassVar = {
        "rate": Range(0.1, 0.3),
        "depth": Range(2, 8),
        "rows": Range(0.5, 1.0),
        "columns": Range(0.15, 0.8),
        "leaf": Range(0.5, 10.0),
        "ridge": Range(0.1, 20.0),
    }

    def fit(self, data: Dataset, context: Context) -> Chain:
        some = sample(data, TUNING_ROWS, context.seed)
        folds = _BinnedFolds(some, inner_folds(some, self.folds, context.seed), context)
        start = {name: getattr(Xgboost, name) for name in self.space}
        trials, notes = self.search(self.space, start, folds.run, len(folds.folds), context.seed)
        if some is not data:
            return replace(chain := Xgboost(**trials[0].settings).fit(data, context), notes=notes | chain.notes)
        training, best = Xgboost().binned(data), trials[: self.best]

        def refit(trial: Trial) -> Any:
            step = Xgboost(**trial.settings)
            trees = np.mean([result.trees for result in trial.results]) * MORE_ROWS_MORE_TREES * SLOWER
            return replace(step, rate=step.rate / SLOWER).boost(training, data, context, round(trees))

        logs = np.log([np.vstack([result.probabilities for result in trial.results]) for trial in best]).mean(axis=0)
        held_out = OutOfFold(tested_rows(folds.folds), logs)
        chain = calibrated_mean(list(in_threads(refit, best)), held_out, data)
        return replace(chain, notes=notes | chain.notes)


@dataclass
class _BinnedFolds:
    """Each fold is binned once for all trials. The bins stay behind when a task travels to another process."""

    data: Dataset
    folds: list[Fold]
    context: Context
    binned: dict[int, tuple[Any, Any]] = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        return _BinnedFolds, (self.data, self.folds, self.context)

    def run(self, settings: Settings, at: int) -> Result:
        step, fold = Xgboost(**settings, bins=TUNING_BINS), self.folds[at]
        if at not in self.binned:
            self.binned[at] = step.binned_fold(self.data, fold)
        booster, probabilities = step.stopped_early(*self.binned[at], self.data, self.context)
        return Result(roc_auc(self.data.y[fold.test], probabilities), probabilities, booster.num_boosted_rounds())


@dataclass(frozen=True)
class _SearchThenFit(Tuned):
    """Search with a quick form of a step, then fit the step itself with the best settings."""

    step: ClassVar[Any]
    quick: ClassVar[Settings]
    space: ClassVar[dict[str, Range]]
    start: ClassVar[Settings]

    def fit(self, data: Dataset, context: Context) -> Chain:
        some = sample(data, TUNING_ROWS, context.seed)
        folds = inner_folds(some, self.folds, context.seed)
        trials, notes = self.search(
            self.space, self.start, partial(self._run, some, folds, context), len(folds), context.seed
        )
        return replace(self.step(**trials[0].settings).fit(data, context), notes=notes)

    def _run(self, data: Dataset, folds: list[Fold], context: Context, settings: Settings, at: int) -> Result:
        train, test = folds[at]
        probabilities = self.step(**settings, **self.quick).fit(data.rows(train), context).predict_proba(data.X[test])
        return Result(roc_auc(data.y[test], probabilities), probabilities)


@dataclass(frozen=True)
class TunedSvm(_SearchThenFit):
    """The SVM with its settings found by Bayesian optimisation."""

    step = Svm
    quick: ClassVar = {"calibrate": False}
    space: ClassVar = {"c": Range(0.05, 100.0), "gamma": Range(0.02, 8.0)}
    start: ClassVar = {"c": Svm.c, "gamma": Svm.gamma}


@dataclass(frozen=True)
class TunedForest(_SearchThenFit):
    """The random forest with its settings found by Bayesian optimisation."""

    step = partial(RandomForest, trees=200)
    quick: ClassVar = {"trees": 40}
    space: ClassVar = {"leaf": Range(1, 30), "depth": Range(3, 30), "features": Range(0.02, 0.4)}
    start: ClassVar = {"leaf": 2, "depth": 20, "features": 0.15}
