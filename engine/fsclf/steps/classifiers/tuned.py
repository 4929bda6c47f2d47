"""The tuned steps: XGBoost, the SVM and the random forest, each with its search space."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from fsclf.fitted.composite import Chain
from fsclf.fitted.linear import softmax
from fsclf.learning.classifier import Classifier
from fsclf.learning.metrics import roc_auc
from fsclf.learning.out_of_fold import InnerFolds, OutOfFold, Split
from fsclf.learning.step import Context, setting
from fsclf.learning.tuning import Range, Result, Settings, Trial, Tuned
from fsclf.runtime.parallel import in_threads
from fsclf.steps.classifiers.boosting import MORE_ROWS_MORE_TREES, Xgboost, mean_of
from fsclf.steps.classifiers.forest import RandomForest
from fsclf.steps.classifiers.svm import Svm
from fsclf.tables.dataset import Dataset

if TYPE_CHECKING:
    from xgboost import Booster, DMatrix

TUNING_ROWS = 50_000  # settings for a longer table are searched on a sample
TUNING_BINS = 32
SLOWER = 3  # the final boosters take this many times smaller steps


@dataclass(frozen=True)
class TunedXgboost(Tuned):
    """XGBoost with its settings found by Bayesian optimisation."""

    best: int = setting(3, "average the models of this many best trials", low=1)

    takes_monotone = True
    takes_raw_features = True
    overfits_large_categories = True
    takes_weights = True
    space: ClassVar = {
        "rate": Range(0.1, 0.3),
        "depth": Range(2, 8),
        "rows": Range(0.5, 1.0),
        "columns": Range(0.15, 0.8),
        "leaf": Range(0.5, 10.0),
        "ridge": Range(0.1, 20.0),
    }

    def fit_and_hold_out(self, data: Dataset, context: Context, inner: InnerFolds) -> tuple[Chain, OutOfFold]:
        folds = inner.draw(self.folds, most_rows=TUNING_ROWS)
        if not folds:
            return Xgboost().fit_and_hold_out(data, context, inner)
        splits = _BinnedSplits(list(in_threads(inner.split, folds)), context)
        start = {name: getattr(Xgboost, name) for name in self.space}
        trials, notes = self.search(self.space, start, splits.run, len(folds), context.seed)

        if len(data.y) > TUNING_ROWS:
            chain, out_of_fold = Xgboost(**trials[0].settings).fit_and_hold_out(data, context, inner)
        else:
            best = trials[: self.best]
            chain = _refit(best, data, context)
            by_fold = zip(*(trial.probabilities for trial in best))
            out_of_fold = inner.joined(folds, [softmax(np.log(of_trials).mean(axis=0)) for of_trials in by_fold])
        return replace(chain, notes=notes | chain.notes), out_of_fold


def _refit(trials: list[Trial], data: Dataset, context: Context) -> Chain:
    binned = Xgboost().binned(data)

    def boost(trial: Trial) -> "Booster":
        step = Xgboost(**trial.settings)
        trees = np.mean([result.trees for result in trial.results]) * MORE_ROWS_MORE_TREES * SLOWER
        return replace(step, rate=step.rate / SLOWER).boost(binned, data, context, round(trees))

    return mean_of(list(in_threads(boost, trials)), data)


@dataclass
class _BinnedSplits:
    """Each fold is binned once for all trials. The bins stay behind when a task travels to another process."""

    splits: list[Split]
    context: Context
    binned: dict[int, tuple["DMatrix", "DMatrix"]] = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        return _BinnedSplits, (self.splits, self.context)

    def run(self, settings: Settings, at: int) -> Result:
        step, split = Xgboost(**settings, bins=TUNING_BINS), self.splits[at]
        if at not in self.binned:
            self.binned[at] = step.binned_split(split)
        booster, probabilities = step.stopped_early(self.binned[at], split, self.context)
        score = roc_auc(split.test.y, probabilities, split.test.weights)
        return Result(score, probabilities, booster.num_boosted_rounds())


@dataclass(frozen=True)
class _SearchThenFit(Tuned):
    """Search with a quick version of a step, then fit the step itself with the best settings."""

    step: ClassVar[type[Classifier]]
    quick: ClassVar[Settings] = {}  # further settings during the search
    final: ClassVar[Settings] = {}  # and those of the model
    space: ClassVar[dict[str, Range]]
    start: ClassVar[Settings]

    takes_weights = True

    @property
    def smoothing(self) -> float:
        return self.step(**self.final).smoothing

    def fit_and_hold_out(self, data: Dataset, context: Context, inner: InnerFolds) -> tuple[Chain, OutOfFold]:
        folds = inner.draw(self.folds, most_rows=TUNING_ROWS)
        if not folds:
            return self.step(**self.start, **self.final).fit_and_hold_out(data, context, inner)
        run = partial(self._run, list(in_threads(inner.split, folds)), context)
        (best, *_), notes = self.search(self.space, self.start, run, len(folds), context.seed)
        chain, out_of_fold = self.step(**best.settings, **self.final).fit_and_hold_out(data, context, inner)
        return replace(chain, notes=notes), out_of_fold

    def _run(self, splits: list[Split], context: Context, settings: Settings, at: int) -> Result:
        train, test = splits[at]
        probabilities = self.step(**settings, **self.quick).fit(train, context).predict_proba(test.X)
        return Result(roc_auc(test.y, probabilities, test.weights), probabilities)


@dataclass(frozen=True)
class TunedSvm(_SearchThenFit):
    """The SVM with its settings found by Bayesian optimisation."""

    step = Svm
    space: ClassVar = {"c": Range(0.05, 100.0), "gamma": Range(0.02, 8.0)}
    start: ClassVar = {"c": Svm.c, "gamma": Svm.gamma}


@dataclass(frozen=True)
class TunedForest(_SearchThenFit):
    """The random forest with its settings found by Bayesian optimisation."""

    step = RandomForest
    quick: ClassVar = {"trees": 40}
    final: ClassVar = {"trees": 200}
    space: ClassVar = {"leaf": Range(1, 30), "depth": Range(3, 30), "features": Range(0.02, 0.4)}
    start: ClassVar = {"leaf": 2, "depth": 20, "features": 0.15}
