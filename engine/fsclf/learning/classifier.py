"""What a classifier is: a step that learns raw probabilities, and can say what they are on rows that it never saw."""

from dataclasses import dataclass

import numpy as np

from fsclf.fitted.composite import Chain, Prior
from fsclf.fitted.linear import Softmax
from fsclf.learning.calibration import fit_link, linked
from fsclf.learning.out_of_fold import InnerFolds, OutOfFold, Split
from fsclf.learning.selection import NoInformation, Selector
from fsclf.learning.step import Context, Step, setting
from fsclf.tables.dataset import Dataset

CALIBRATION_FOLDS = 5
ENOUGH_TO_CALIBRATE = 300  # held-out rows of every class; a long table has them in fewer folds


@dataclass(frozen=True)
class Classifier(Step):
    """The base of steps that classify. Most need only a `fit`."""

    cost: str | None = setting(None, "this recipe's own --cost")
    calibrate: bool = setting(True, "fit the probabilities on out-of-fold predictions of the whole recipe")

    holds_the_gil = False  # if so, its folds run in processes rather than threads
    needs_two_classes = False
    takes_monotone = False  # whether it honours --increasing and --decreasing
    takes_raw_features = False  # whether it deals with special codes, blanks and large categories itself
    overfits_large_categories = False  # if so, it gets their scores in their place, though it takes raw features
    skips_blanks = False  # whether a blank is no evidence to it, and so needs no stand-in
    compares_within_rows = False  # if so, a row may come in any units

    @property
    def smoothing(self) -> float:
        """What calibration adds to a share of votes before its logarithm, as a share of 0 is no proof."""
        return 0.0

    def learned_beforehand(self) -> str | None:
        """The name of any file among its settings that was learned from labels, which folds cannot learn afresh."""
        return None

    def fit(self, data: Dataset, context: Context) -> Chain:
        """Learn raw probabilities from rows that hold every class at least once."""
        raise NotImplementedError

    def fit_and_hold_out(self, data: Dataset, context: Context, inner: InnerFolds) -> tuple[Chain, OutOfFold]:
        """The chain, and the out-of-fold probabilities by which to calibrate it. With none, it stays as it is."""
        return self.fit(data, context), self.hold_out(context, inner)

    def hold_out(self, context: Context, inner: InnerFolds) -> OutOfFold:
        """Fit in each inner fold, and score the rows that it leaves out."""
        folds = inner.draw(CALIBRATION_FOLDS, enough=ENOUGH_TO_CALIBRATE)

        def fit_and_score(split: Split) -> np.ndarray:
            try:
                return self.fit(split.train, context).predict_proba(split.test.X)
            except NoInformation:
                return Prior(split.train.priors).predict_proba(split.test.X)

        return inner.predict(folds, fit_and_score)

    def as_selector(self) -> Selector | None:
        """The step that stands for this one before another step, if it can also choose features."""
        return None

    def fit_link(self, scores: np.ndarray, rows: np.ndarray, data: Dataset) -> Softmax:
        """The calibration, from the raw scores that these rows of the data got while they were held out."""
        return fit_link(scores, rows, data)

    def with_link(self, chain: Chain, link: Softmax) -> Chain:
        """The chain after calibration. The link applies to its log-odds, if it ends in any."""
        return linked(chain, link, self.smoothing)


@dataclass(frozen=True)
class FoldingClassifier(Classifier):
    """The base of classifiers that need folds in order to learn at all. The same folds then serve for calibration."""

    memorises = True

    def fit(self, data: Dataset, context: Context) -> Chain:
        return self.fit_and_hold_out(data, context, InnerFolds(data, context))[0]

    def fit_and_hold_out(self, data: Dataset, context: Context, inner: InnerFolds) -> tuple[Chain, OutOfFold]:
        raise NotImplementedError
