"""Logistic regression under an elastic-net penalty, which leaves most coefficients at zero.

The penalty is the one of least log loss on inner folds. Among more than two classes, each is fitted against the rest.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fsclf.fitted.composite import Chain, Keep, Pipe
from fsclf.fitted.linear import Linear, Softmax
from fsclf.fitted.recoding import CategoryScores, Flags
from fsclf.learning.classifier import CALIBRATION_FOLDS, FoldingClassifier
from fsclf.learning.folds import Fold
from fsclf.learning.likelihood import log_losses
from fsclf.learning.out_of_fold import InnerFolds, OutOfFold
from fsclf.learning.preparation import encoded
from fsclf.learning.recoding import recoded
from fsclf.learning.selection import NoInformation, Selection, Selector
from fsclf.learning.step import Context, setting
from fsclf.runtime import blas
from fsclf.runtime.parallel import in_workers
from fsclf.steps.selection.lasso_path import Solution, one_against_rest
from fsclf.steps.selection.moderated import moderated_tests, q_values
from fsclf.steps.selection.signature import TOP_HELP, note_changes
from fsclf.tables.dataset import Dataset

STEP = 0.85  # each penalty of the path is this share of the one before
STEPS_IF_WIDE, STEPS_IF_LONG = 28, 50  # down to about 1% and 0.03% of the largest penalty
STEPS_WITHOUT_FOLDS = 8
FOLD_TOLERANCE, FINAL_TOLERANCE = 1e-2, 1e-6
MOST_ROWS = 20_000  # the penalty for a longer table is chosen on a sample
MANY_COLUMNS, PATIENCE = 50, 3  # a fold's path ends once it is this large and its loss has risen for so many steps
COVARIATE_STRETCH = 1_000  # a column that is stretched by this factor has that much less of the penalty


@dataclass(frozen=True)
class Design:
    """Training rows as the columns of a regression."""

    preparation: Pipe
    data: Dataset  # with those columns as its features
    sources: np.ndarray  # the feature behind each column
    stretch: np.ndarray  # the factor by which each column was multiplied

    @classmethod
    def of(cls, data: Dataset, context: Context) -> "Design":
        recodings, plain = recoded(data, context.seed)
        prepared = encoded(plain, context.scale)
        sources = np.arange(data.X.shape[1])
        for recoding in recodings:
            assert isinstance(recoding, Flags | CategoryScores)
            sources = sources[recoding.sources(len(sources))]
        sources = sources[prepared.sources]
        is_covariate = np.isin(data.columns.names, data.columns.covariates)[sources]
        stretch = np.where(is_covariate, COVARIATE_STRETCH, 1)
        columns = data.with_features(prepared.X * stretch if is_covariate.any() else prepared.X, "x")
        return cls(Pipe((*recodings, *prepared.transforms)), columns, sources, stretch)

    def largest_penalty(self, l1_ratio: float) -> float:
        """The penalty at which the first column would enter if none were stretched."""
        problems = one_against_rest(self.data, l1_ratio)
        return max(float(np.max(problem.entry_penalties / self.stretch)) for problem in problems)

    def path(self, penalties: np.ndarray, l1_ratio: float, tolerance: float) -> Iterator[Linear]:
        """At each penalty, the log-odds of each class against the rest, from the columns as they were prepared."""
        paths = [problem.path(penalties, tolerance) for problem in one_against_rest(self.data, l1_ratio)]
        return map(self._linear, zip(*paths))

    def by_feature(self, linear: Linear) -> np.ndarray:
        """For each feature, its coefficient that is furthest from zero."""
        highest, lowest = np.zeros((2, self.sources.max() + 1))
        np.maximum.at(highest, self.sources, linear.weights.max(axis=1))
        np.minimum.at(lowest, self.sources, linear.weights.min(axis=1))
        return np.where(highest >= -lowest, highest, lowest)

    def _linear(self, solutions: tuple[Solution, ...]) -> Linear:
        weights = np.zeros((len(self.sources), len(solutions)))
        for output, solution in enumerate(solutions):
            weights[solution.used, output] = solution.coefficients * self.stretch[solution.used]
        return Linear(weights, np.array([solution.intercept for solution in solutions]))


@dataclass(frozen=True)
class Lasso(FoldingClassifier):
    """Logistic regression on the few features that earn a coefficient. Before another step, it selects them."""

    penalty: float | None = setting(None, "glmnet's lambda; default: the best on inner folds", low=1e-9)
    l1_ratio: float = setting(0.9, "the lasso's share of the penalty; the rest is a ridge", low=0.01, high=1)
    top: int | None = setting(None, f"{TOP_HELP} features", low=1)

    takes_weights = True
    takes_raw_features = True  # it recodes them itself, so that its model needs only the features that it uses

    def fit_and_hold_out(self, data: Dataset, context: Context, inner: InnerFolds) -> tuple[Chain, OutOfFold]:
        design = Design.of(data, context)
        penalties = self._penalties(design)
        folds_have_these_features = inner.data.X.shape == data.X.shape and not inner.leading_steps
        if folds_have_these_features:  # scaling takes longer than the path, so the folds share it
            inner = replace(inner, data=design.data)
        needs_folds = self.calibrate or not self.penalty
        folds = inner.draw(CALIBRATION_FOLDS, most_rows=MOST_ROWS) if needs_folds else []
        paths = list(in_workers(partial(self._held_out_path, inner, penalties), folds, threads=True))
        if not self.penalty:
            penalties = penalties[: _steps_to_least_loss([losses for losses, _ in paths])]

        # The model is refitted on only the features in use, so that scoring needs no others.
        with blas.on_one_thread():
            kept, steps = self._features_in_use(design, penalties)
            narrow = Design.of(data.only(kept), context)
            *_, linear = narrow.path(penalties[:steps], self.l1_ratio, FINAL_TOLERANCE)
        link = Softmax.of_log_odds(len(data.classes))
        notes = {"penalty": float(penalties[steps - 1])}
        chain = Chain((Keep(kept), *narrow.preparation.transforms, linear), link, notes)
        return chain, inner.joined(folds, [link.predict_proba(log_odds[steps - 1]) for _, log_odds in paths])

    def as_selector(self) -> "LassoSelector":
        return LassoSelector(replace(self, calibrate=False))

    def _penalties(self, design: Design) -> np.ndarray:
        """The falling penalties of the path, from the first at which some feature is in use."""
        largest = design.largest_penalty(self.l1_ratio)
        if not largest:
            raise NoInformation
        if self.penalty and self.penalty >= largest:
            raise NoInformation(f"lasso:penalty={self.penalty:g} leaves no feature; the first enters at {largest:.3g}")
        if self.penalty:
            steps = 1 + int(np.log(self.penalty / largest) / np.log(STEP))
            return np.geomspace(largest, self.penalty, 1 + steps)[1:]
        rows, columns = design.data.X.shape
        steps = STEPS_IF_WIDE if columns > rows else STEPS_IF_LONG
        return largest * STEP ** np.arange(1, 1 + steps)

    def _held_out_path(
        self, inner: InnerFolds, penalties: np.ndarray, fold: Fold
    ) -> tuple[list[float], list[np.ndarray]]:
        """At each penalty, the total loss and the log-odds of the rows that the fold leaves out."""
        train, test = inner.split(fold)
        losses, log_odds = [], []
        with blas.on_one_thread():
            design = Design.of(train, inner.context)
            X = design.preparation.transform(test.X)
            for linear in design.path(penalties, self.l1_ratio, FOLD_TOLERANCE):
                log_odds.append(linear.transform(X))
                losses.append(test.row_weights @ log_losses(log_odds[-1], test.scored_classes).sum(axis=1))
                is_overfitting = np.argmin(losses) < len(losses) - PATIENCE
                if is_overfitting and np.count_nonzero(linear.weights) > MANY_COLUMNS and not self.penalty:
                    break
        return losses, log_odds

    def _features_in_use(self, design: Design, penalties: np.ndarray) -> tuple[np.ndarray, int]:
        """The features at the end of the path, and its length. It ends early if it reaches `top` features."""
        covariates = np.unique(design.sources[design.stretch > 1])
        for steps, linear in enumerate(design.path(penalties, self.l1_ratio, FINAL_TOLERANCE), 1):
            sizes = np.abs(design.by_feature(linear))
            sizes[covariates] = 0
            if self.top and np.count_nonzero(sizes) >= self.top:
                return np.union1d(np.argsort(-sizes, kind="stable")[: self.top], covariates), steps
        return np.union1d(np.flatnonzero(sizes), covariates), len(penalties)


@dataclass(frozen=True)
class LassoSelector(Selector):
    """The features that the lasso uses. A lasso has no q-values of its own, so the report has those of `anova`."""

    lasso: Lasso

    takes_weights = True

    def fit(self, data: Dataset, context: Context) -> Selection:
        outcome = Selection.of_varying(data, "has a coefficient")
        tested = np.flatnonzero(outcome.selected)
        p_values = moderated_tests(data, outcome.selected)[1][tested]
        chain = self.lasso.fit(data, context)
        keep, *_, linear = chain.transforms
        assert isinstance(keep, Keep) and isinstance(linear, Linear)

        outcome.drop(np.setdiff1d(tested, keep.columns), "no coefficient at this penalty")
        outcome.scores[tested] = 0
        coefficients = Design.of(data.only(keep.columns), context).by_feature(linear)
        outcome.scores[keep.columns] = np.abs(coefficients)
        outcome.note("coefficient", keep.columns, coefficients)
        outcome.note("q_value", tested, q_values(p_values * len(tested)))
        outcome.summary.append(f"the penalty is {chain.notes['penalty']:.3g}")
        note_changes(outcome, data)
        return outcome


def _steps_to_least_loss(losses_by_fold: list[list[float]]) -> int:
    if not losses_by_fold:
        return STEPS_WITHOUT_FOLDS
    totals = [sum(losses) for losses in zip(*losses_by_fold)]  # as far as every fold went
    return int(np.argmin(totals)) + 1
