"""Top-scoring pairs, after Geman and others (2004) and Tan and others (2005).

Each pair of genes votes on which of the two is the higher within one sample. Units and monotone normalisation
therefore do not matter, and one patient can be scored alone. A pair's strength is P(a > b) in its class less P(a > b)
in the others, with ties going to the larger difference in mean rank.

Two departures make the vote survive another platform, where each gene has an offset of its own and some pairs stop
working. A gene may stand in a few pairs, not in one alone. And the number of pairs is the largest that does about as
well as the best on inner folds, not the smallest.
"""

from collections import Counter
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
from fsclf.runtime.chunks import in_chunks
from fsclf.runtime.parallel import in_workers
from fsclf.steps.selection.moderated import ClassMoments
from fsclf.tables.dataset import Dataset, is_number

SIZES = (1, 3, 5, 11, 25, 51)  # the numbers of pairs that are tried
MOST_ROWS = 5_000  # a longer table is sampled
VOTE_TO_LOG_ODDS = 3.0  # a guess, until calibration
CLEAR_GAIN = 2.0  # standard errors of balanced accuracy
LEAST_VARIANCE = 1e-3  # of ranks from 0 to 1; without it, a gene that hardly moves could lead the candidates

Pair = tuple[int, int, float]  # the higher feature, the lower one, and the strength


@dataclass(frozen=True)
class TopScoringPairs(FoldingClassifier):
    """Votes on which gene of a pair is the higher, which hold across platforms and for one sample alone."""

    pairs: int | None = setting(None, f"how many for each class; default: up to {SIZES[-1]}, by inner folds", low=1)
    candidates: int = setting(200, "how many of the best features may form pairs", low=2, high=5_000)
    reuse: int = setting(3, "the most pairs of a class that one feature may stand in", low=1)

    memorises = False
    takes_weights = True
    takes_raw_features = True
    skips_blanks = True
    compares_within_rows = True

    def fit_and_hold_out(self, data: Dataset, context: Context, inner: InnerFolds) -> tuple[Chain, OutOfFold]:
        if data.columns.covariates:
            raise UsageError("tsp only compares features on one scale, so it cannot use --covariate; try lasso")
        ranked = _ranked(sample(data, MOST_ROWS, context.seed))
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
        free = super().fit_link(scores, rows, data)
        majority = Softmax(free.slope, (1 - free.slope) * np.log(data.priors))

        def is_right(link: Softmax) -> np.ndarray:
            return (link.predict_proba(scores) / data.priors).argmax(axis=1) == data.y[rows]

        gains = data.balancing_weights[rows] * (is_right(free).astype(float) - is_right(majority))
        return free if gains.sum() > CLEAR_GAIN * np.linalg.norm(gains) else majority

    @property
    def _sizes(self) -> tuple[int, ...]:
        return (self.pairs,) if self.pairs else SIZES

    def _held_out_by_size(self, inner: InnerFolds, is_ranked: bool, fold: Fold) -> dict[int, np.ndarray]:
        train, test = inner.split(fold)
        by_class = self._best_pairs(train if is_ranked else _ranked(train))
        if not all(by_class):
            return dict.fromkeys(self._sizes, np.tile(train.priors, (len(test.y), 1)))
        return {size: _chain(by_class, size, train).predict_proba(test.X) for size in self._sizes}

    def _best_pairs(self, ranked: Dataset) -> list[list[Pair]]:
        """For each class that has a score, its pairs from the strongest down."""
        return [self._pairs_of_class(ranked, in_class.astype(int)) for in_class in ranked.scored_classes.T]

    def _pairs_of_class(self, ranked: Dataset, in_class: np.ndarray) -> list[Pair]:
        sides = ClassMoments.of(ranked.X, in_class, ranked.row_weights, 2)
        shifts = sides.means[1] - sides.means[0]
        coverage = (sides.counts / np.bincount(in_class, ranked.row_weights)[:, None]).min(axis=0)
        effects = coverage * np.abs(shifts) / np.sqrt(sides.variances.mean(axis=0) + LEAST_VARIANCE)
        genes = np.argsort(-effects.round(9), kind="stable")[: self.candidates]

        strengths = _strengths(ranked.X[:, genes], in_class, ranked.row_weights)
        higher, lower = np.nonzero(strengths > 0)
        tie_breaks = (shifts[genes[higher]] - shifts[genes[lower]]).round(9)
        order = np.lexsort((-tie_breaks, -strengths[higher, lower]))
        higher, lower = higher[order], lower[order]

        pairs: list[Pair] = []
        uses: Counter[int] = Counter()
        for a, b, strength in zip(genes[higher].tolist(), genes[lower].tolist(), strengths[higher, lower].tolist()):
            if uses[a] < self.reuse and uses[b] < self.reuse:
                uses.update((a, b))
                pairs.append((a, b, strength))
                if len(pairs) == self._sizes[-1]:
                    break
        return pairs


def _ranked(data: Dataset) -> Dataset:
    """The same rows, with each number replaced by the share of its row's numbers that are below it."""
    is_numeric = data.columns.levels == 0

    def rank_rows(X: np.ndarray) -> np.ndarray:
        known = is_number(X) & is_numeric
        values = np.where(known, X, np.inf)
        order = values.argsort(axis=1)
        ordered = np.take_along_axis(values, order, axis=1)
        below = np.zeros(X.shape, np.float32)
        below[:, 1:] = (ordered[:, 1:] > ordered[:, :-1]) * np.arange(1, X.shape[1], dtype=np.float32)
        ranks = np.empty_like(below)
        np.put_along_axis(ranks, order, np.maximum.accumulate(below, axis=1), axis=1)
        ranks /= np.maximum(known.sum(axis=1, keepdims=True), 1)
        ranks[~known] = np.nan
        return ranks

    return replace(data, X=in_chunks(rank_rows, data.X, data.X.shape[1]))


def _strengths(X: np.ndarray, in_class: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """P(a > b) in the class less P(a > b) outside it, for all columns a and b. A tie or a blank counts as half."""
    contrast = weights / np.bincount(in_class, weights)[in_class] * (2 * in_class - 1)
    columns = np.ascontiguousarray(X.T)
    above = np.array([(column > columns) @ contrast for column in columns])
    return ((above - above.T) / 2).round(9)


def _chain(by_class: list[list[Pair]], size: int, data: Dataset) -> Chain:
    """The vote of each class's first `size` pairs, from only the features that they compare."""
    chosen = [(*pair, output) for output, pairs in enumerate(by_class) for pair in pairs[:size]]
    higher, lower, strengths, outputs = map(np.array, zip(*chosen))
    kept = np.union1d(higher, lower)
    pairs = Pairs(np.searchsorted(kept, higher), np.searchsorted(kept, lower), outputs, strengths)
    return Chain((Keep(kept), pairs), Softmax(VOTE_TO_LOG_ODDS, np.log(data.priors)), {"pairs": len(chosen)})


def _largest_good_size(by_size: dict[int, OutOfFold], data: Dataset) -> int:
    """The most pairs whose held-out ROC AUC is within a standard error of the best."""
    aucs = {size: roc_auc(data.y[rows], probabilities) for size, (rows, probabilities) in by_size.items()}
    best = max(aucs.values())
    standard_error = np.sqrt(max(best * (1 - best), 0) / data.class_counts.min())
    return max(size for size, auc in aucs.items() if auc >= best - standard_error - 1e-9)
