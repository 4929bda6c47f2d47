"""Integrated path stability selection, after Melikechi and Miller (arXiv 2403.15877).

A lasso path is fitted on many pairs of complementary halves of the rows. A feature that matters is chosen in most
halves along most of the path, and one that is merely lucky is not. Integrating the frequencies of selection along the
path bounds how many features could do as well by luck, which gives each a q-value.

The bound supposes that no useless feature is chosen much more often than the others. Genes that are correlated with
a cause break that, and with the plain lasso about a quarter of a list at q = 0.1 is false. So there are two
departures. The path is that of an adaptive elastic net, in which each feature's penalty is divided by its coefficient
in a first fit on the same half. And the bound is multiplied by a safety factor.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fsclf.learning.folds import holdout, sample
from fsclf.learning.preparation import encoded
from fsclf.learning.selection import Selection, Selector
from fsclf.learning.step import Context, setting
from fsclf.runtime import blas
from fsclf.runtime.parallel import in_workers
from fsclf.runtime.progress import track
from fsclf.steps.selection.lasso_path import LassoProblem, one_against_rest
from fsclf.steps.selection.moderated import q_values
from fsclf.steps.selection.signature import FDR_HELP, TOP_HELP, keep_best, note_changes
from fsclf.tables.dataset import Dataset

USUAL_FDR = 0.1
MOST_ROWS = 4_000  # a longer table is sampled
SAFETY_FACTOR = 3  # set on effects planted among real genes
CUTOFF = 0.05  # the path is followed for as long as the bound's integral stays below this, as in the paper
LEAST_FEATURES = 200  # the bound says little of fewer, so a narrower table is filled up with columns of noise
PAIRS_PER_TASK = 10

# Penalties are shares of the one at which the first column enters.
FIRST_PATH = np.geomspace(0.4, 0.05, 4)
ADAPTIVE_PATH = np.geomspace(0.5, 0.005, 9)
MOST_IN_FIRST_LASSO = 150  # columns
TOLERANCE = 0.2  # rough solutions will do, as only the choice of columns counts

# A lasso on few rows needs only a few of the genes that differ, and they would split their votes. A ridge shares the
# weight among them. It is as strong as the lasso on a half of this many rows, and fades on longer ones.
FIRST_RIDGE_ROWS, ADAPTIVE_RIDGE_ROWS = 100, 50


@dataclass(frozen=True)
class Stable(Selector):
    """Keep the features that the lasso chooses again and again on halves of the rows, with q-values."""

    fdr: float | None = setting(None, f"{FDR_HELP}; default: {USUAL_FDR}, unless top is set", high=1)
    top: int | None = setting(None, TOP_HELP, low=1)
    splits: int = setting(50, "how many times the rows are split in two", low=2)

    takes_weights = True

    def fit(self, data: Dataset, context: Context) -> Selection:
        outcome = Selection.of_varying(data, "chosen on most halves of the rows")
        tested = np.flatnonzero(outcome.selected)
        if not len(tested):
            return outcome
        frequencies = self._frequencies(sample(data, MOST_ROWS, context.seed).only(tested), context)
        scores, expected_false = integrate(frequencies, self.splits)
        real = slice(len(tested))  # the columns of noise that filled up a narrow table have served their purpose
        frequencies, scores, expected_false = frequencies[:, real], scores[real], expected_false[real]
        outcome.scores[tested] = scores
        outcome.note("frequency", tested, frequencies.max(axis=0))

        order = np.lexsort((np.array(data.columns.names)[tested], -frequencies.sum(axis=0), expected_false))
        fdr = USUAL_FDR if self.top is None and self.fdr is None else self.fdr
        outcome.drop(tested[~frequencies.any(axis=0)], "never chosen")
        keep_best(outcome, tested[order], q_values(expected_false)[order], self.top, fdr)
        note_changes(outcome, data)
        return outcome

    def _frequencies(self, data: Dataset, context: Context) -> np.ndarray:
        """The share of the halves that choose each feature, as penalties by features. Any noise comes last."""
        rng = np.random.default_rng(context.seed)
        halves = [half for _ in range(self.splits) for half in holdout(data, 0.5, rng)]
        tasks = [halves[start : start + 2 * PAIRS_PER_TASK] for start in range(0, len(halves), 2 * PAIRS_PER_TASK)]
        prepared = encoded(data, context.scale)
        noise = np.arange(data.X.shape[1], LEAST_FEATURES)
        X = np.hstack([prepared.X, rng.normal(size=(len(data.y), len(noise)))], dtype=np.float32)
        count_choices = partial(_count_choices, data.with_features(X, "x"), np.append(prepared.sources, noise))
        counts = track(in_workers(count_choices, tasks, threads=True), "stable: halves", len(tasks))
        return sum(counts, np.zeros(())) / len(halves)


def integrate(frequencies: np.ndarray, splits: int) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's stability from 0 to 1, and a bound on how many features would be as stable by luck.

    This is the paper's quadratic criterion, with equal weight on every penalty of a logarithmic grid.
    """
    features = frequencies.shape[1]
    mean_chosen = frequencies.sum(axis=1)  # how many features a half chooses, at each penalty
    bounds = mean_chosen**2 / (splits * features) + (splits - 1) / splits * mean_chosen**4 / features**3
    integrals = SAFETY_FACTOR * np.cumsum(bounds) / np.arange(1, len(bounds) + 1)
    steps = max(1, int((np.maximum.accumulate(integrals) <= CUTOFF).sum()))
    stability = np.square(np.maximum(2 * frequencies[:steps] - 1, 0)).mean(axis=0)
    expected_false = np.divide(integrals[steps - 1], stability, out=np.full(features, np.inf), where=stability > 0)
    return stability, np.minimum(expected_false, features)


def _count_choices(data: Dataset, sources: np.ndarray, halves: list[np.ndarray]) -> np.ndarray:
    """How many of these halves choose each feature, as penalties by features."""
    counts = np.zeros((len(ADAPTIVE_PATH), sources.max() + 1), int)
    with blas.on_one_thread():
        for rows in halves:
            chosen = np.zeros(counts.shape, bool)
            for step, columns in _adaptive_paths(data.rows(rows)):
                chosen[step, sources[columns]] = True
            counts += chosen
    return counts


def _adaptive_paths(half: Dataset) -> Iterator[tuple[int, np.ndarray]]:
    """Each step of each class's path, with the columns in use. The classes share their penalties."""
    rows = len(half.y)
    problems = one_against_rest(half, l1_ratio=rows / (rows + FIRST_RIDGE_ROWS))
    first_penalties = FIRST_PATH * max(problem.largest_penalty for problem in problems)
    informative = [problem for problem in problems if problem.largest_penalty > 2 * first_penalties[-1]]
    adaptive = [_reweighted(problem, first_penalties) for problem in informative]
    penalties = ADAPTIVE_PATH * max((problem.largest_penalty for problem, _ in adaptive), default=0)
    for problem, columns in adaptive:
        for step, solution in enumerate(problem.path(penalties, TOLERANCE)):
            yield step, columns[solution.used]


def _reweighted(problem: LassoProblem, penalties: np.ndarray) -> tuple[LassoProblem, np.ndarray]:
    """The problem on the columns that a first lasso uses, each multiplied by its coefficient, and those columns."""
    for first in problem.path(penalties, TOLERANCE):
        if len(first.used) > MOST_IN_FIRST_LASSO:
            break
    sizes = np.abs(first.coefficients)
    columns = problem.columns[first.used] * (sizes / sizes.max())[:, None]
    rows = len(problem.weights)
    return replace(problem, columns=columns, l1_ratio=rows / (rows + ADAPTIVE_RIDGE_ROWS)), first.used
