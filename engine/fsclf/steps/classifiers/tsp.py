"""Top-scoring pairs, after Geman and others (2004) and Tan and others (2005).

Each pair of genes votes on which of the two is the higher within one sample. Units and monotone normalisation
therefore do not matter, and one patient can be scored alone.

On another platform some pairs stop working, so the vote is made broad. Unlike in the papers, a gene may stand in
several pairs, and their number is the largest that does about as well as the best on inner folds.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fsclf.errors import UsageError
from fsclf.fitted.composite import Chain, Keep
from fsclf.fitted.linear import Softmax
from fsclf.fitted.pairs import Pairs
from fsclf.learning.classifier import CALIBRATION_FOLDS, FoldingClassifier
from fsclf.learning.folds import Fold, sample
from fsclf.learning.metrics import roc_auc
from fsclf.learning.out_of_fold import InnerFolds, OutOfFold
from fsclf.learning.selection import NoInformation
from fsclf.learning.step import Context, setting
from fsclf.runtime.parallel import in_workers
from fsclf.steps.classifiers.pair_search import Pair, best_pairs, ranked_within_rows
from fsclf.tables.dataset import Dataset

SIZES = (1, 3, 5, 11, 25, 51)  # the numbers of pairs that are tried
MOST_ROWS = 5_000  # a longer table is sampled
VOTE_TO_LOG_ODDS = 3.0  # a guess, until calibration
CLEAR_GAIN = 2.0  # standard errors of balanced accuracy


@dataclass(frozen=True)
class TopScoringPairs(FoldingClassifier):
    """Votes on which gene of a pair is the higher, which hold across platforms and for one sample alone."""

    pairs: int | None = setting(None, f"how many for each class; default: up to {SIZES[-1]}, by inner folds", low=1)
    candidates: int = setting(200, "how many of the best features may form pairs", low=2, high=5_000)
    reuse: int = setting(6, "the most pairs of a class that one feature may stand in", low=1)

    memorises = False
    takes_weights = True
    takes_raw_features = True
    skips_blanks = True
    compares_within_rows = True

    def fit_and_hold_out(self, data: Dataset, context: Context, inner: InnerFolds) -> tuple[Chain, OutOfFold]:
        if data.columns.covariates:
            raise UsageError("tsp only compares features on one scale, so it cannot use --covariate; try lasso")
        ranked = ranked_within_rows(sample(data, MOST_ROWS, context.seed))
        by_class = self._best_pairs(ranked)
        if not all(by_class):
            raise NoInformation("tsp found no two numeric features whose order differs between the classes")

        # A row's ranks depend on no other row, so the folds can share them, unless earlier steps change the features.
        is_ranked = ranked.X.shape == inner.data.X.shape and not inner.leading_steps
        inner = replace(inner, data=ranked) if is_ranked else inner
        folds = inner.draw(CALIBRATION_FOLDS, most_rows=MOST_ROWS)
        by_fold = list(in_workers(partial(self._held_out_by_size, inner, is_ranked), folds, threads=True))
        by_size = {size: inner.joined(folds, [held_out[size] for held_out in by_fold]) for size in self._sizes}
        size = _largest_good_size(by_size, inner.data) if folds else self._sizes[-1]
        return _chain(by_class, size, data), by_size[size]

    def fit_link(self, scores: np.ndarray, rows: np.ndarray, data: Dataset) -> Softmax:
        """A tied vote is no evidence, so the majority decides, unless the held-out rows clearly want another cut.

        Another platform blurs the votes towards a tie. Only a cut at the tie stays where it is when that happens.
        """
        fitted_cut = super().fit_link(scores, rows, data)
        # The scores hold the log priors already. This bias restores them in full, so a tie gives the priors.
        cut_at_tie = Softmax(fitted_cut.slope, (1 - fitted_cut.slope) * np.log(data.priors))

        def is_right(link: Softmax) -> np.ndarray:
            return (link.predict_proba(scores) / data.priors).argmax(axis=1) == data.y[rows]

        gains = data.balancing_weights[rows] * (is_right(fitted_cut).astype(float) - is_right(cut_at_tie))
        standard_error = np.linalg.norm(gains)
        return fitted_cut if gains.sum() > CLEAR_GAIN * standard_error else cut_at_tie

    @property
    def _sizes(self) -> tuple[int, ...]:
        return (self.pairs,) if self.pairs else SIZES

    def _held_out_by_size(self, inner: InnerFolds, is_ranked: bool, fold: Fold) -> dict[int, np.ndarray]:
        train, test = inner.split(fold)
        by_class = self._best_pairs(train if is_ranked else ranked_within_rows(train))
        if not all(by_class):
            return dict.fromkeys(self._sizes, np.tile(train.priors, (len(test.y), 1)))
        return {size: _chain(by_class, size, train).predict_proba(test.X) for size in self._sizes}

    def _best_pairs(self, ranked: Dataset) -> list[list[Pair]]:
        """For each class that has a score, its pairs from the strongest down."""
        memberships = ranked.scored_classes.astype(int).T
        return [best_pairs(ranked, in_class, self._sizes[-1], self.candidates, self.reuse) for in_class in memberships]


def _chain(by_class: list[list[Pair]], size: int, data: Dataset) -> Chain:
    """The vote of each class's first `size` pairs, from only the features that they compare."""
    chosen = [(*pair, output) for output, pairs in enumerate(by_class) for pair in pairs[:size]]
    higher, lower, strengths, outputs = map(np.array, zip(*chosen))
    kept = np.union1d(higher, lower)
    pairs = Pairs(np.searchsorted(kept, higher), np.searchsorted(kept, lower), outputs, strengths)
    return Chain((Keep(kept), pairs), Softmax(VOTE_TO_LOG_ODDS, np.log(data.priors)), {"pairs": len(chosen)})


def _largest_good_size(by_size: dict[int, OutOfFold], data: Dataset) -> int:
    """The most pairs whose held-out ROC AUC is within a standard error of the best."""
    aucs = {size: roc_auc(data.y[rows], scores, data.row_weights[rows]) for size, (rows, scores) in by_size.items()}
    best = max(aucs.values())
    standard_error = np.sqrt(max(best * (1 - best), 0) / data.class_counts.min())
    return max(size for size, auc in aucs.items() if auc >= best - standard_error - 1e-9)
