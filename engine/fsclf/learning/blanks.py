"""What stands in for a blank where training saw too few blanks to learn what one means.

Left alone, boosted trees send such a blank down a fixed branch, so that a missing credit score counts as the best or
the worst. It gets a neutral value instead: one whose training rows were positive about as often as all rows were.
"""

from typing import TYPE_CHECKING

import numpy as np

from fsclf.learning.preparation import QUANTILE_ROWS, quantiles
from fsclf.runtime.chunks import thinned
from fsclf.tables.dataset import Dataset

if TYPE_CHECKING:
    from fsclf.learning.classifier import Classifier

ENOUGH_BLANKS, ENOUGH_SHARE = 10, 0.01  # either one shows a learner what a blank means
DECILES_FROM_THE_MIDDLE = (5, 4, 6, 3, 7, 2, 8, 1, 9)
STANDARD_ERRORS = 2


def too_few_blanks(blanks: np.ndarray, rows: int) -> np.ndarray:
    """Which features had too few blanks among so many training rows to learn from."""
    return blanks < min(ENOUGH_BLANKS, ENOUGH_SHARE * rows)


def neutral_values(data: Dataset, classifier: "Classifier") -> np.ndarray:
    """For each feature, the value to score in place of a blank, or NaN where the model can be given the blank."""
    neutral = np.full(data.X.shape[1], np.nan)
    if classifier.skips_blanks:
        return neutral
    unlearned = too_few_blanks(np.isnan(data.X).sum(axis=0), len(data.y))
    if not unlearned.any():
        return neutral
    X, y = thinned(data.X, QUANTILE_ROWS), thinned(data.y, QUANTILE_ROWS)
    positive = (y == 1) if len(data.classes) == 2 else np.zeros(len(y), bool)  # among more classes none is special
    numeric = data.columns.levels == 0
    if (unlearned & numeric).any():
        neutral[unlearned & numeric] = _neutral_numbers(X[:, unlearned & numeric], positive)
    if classifier.takes_raw_features:  # the others give a blank no category at all, which is neutral already
        for feature in np.flatnonzero(unlearned & ~numeric):
            neutral[feature] = _neutral_category(X[:, feature], positive)
    return neutral


def fill_blanks(X: np.ndarray, neutral: np.ndarray | None) -> np.ndarray:
    if neutral is None or not (blank := np.isnan(X)).any():
        return X
    return np.where(blank, neutral, X)


def filled_from(training: Dataset, classifier: "Classifier", X: np.ndarray) -> np.ndarray:
    """Held-out rows with their blanks filled as a model of these training rows would fill them."""
    gappy = np.flatnonzero(np.isnan(X).any(axis=0))
    if not len(gappy):
        return X
    neutral = np.full(X.shape[1], np.nan)
    neutral[gappy] = neutral_values(training.only(gappy), classifier)
    return fill_blanks(X, neutral)


def _neutral_numbers(X: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """For each column, the decile nearest to the median around which the rows are of ordinary risk."""
    deciles = quantiles(X, np.linspace(0, 1, 11))
    candidates = deciles[list(DECILES_FROM_THE_MIDDLE)]
    excess = np.full(candidates.shape, np.inf)
    undecided = np.arange(X.shape[1])
    for attempt, decile in enumerate(DECILES_FROM_THE_MIDDLE):
        values = X[:, undecided]
        below, middle, above = deciles[decile - 1 : decile + 2, undecided]
        near = ((values > below) & (values < above)) | (values == middle)
        excess[attempt, undecided] = _excess_risk(near[positive].sum(axis=0), near.sum(axis=0), positive.mean())
        undecided = undecided[excess[attempt, undecided] > 0]
    return candidates[excess.argmin(axis=0), np.arange(X.shape[1])]


def _neutral_category(codes: np.ndarray, positive: np.ndarray) -> float:
    """The commonest category of ordinary risk."""
    known = ~np.isnan(codes)
    rows = np.bincount(codes[known].astype(int))
    positives = np.bincount(codes[known].astype(int), positive[known])
    candidates = np.argsort(-rows, kind="stable")[: len(DECILES_FROM_THE_MIDDLE)]
    return candidates[_excess_risk(positives[candidates], rows[candidates], positive.mean()).argmin()]


def _excess_risk(positives: np.ndarray, rows: np.ndarray, overall_rate: float) -> np.ndarray:
    """How far each rate of positives is from the overall one, or 0 where chance explains the gap."""
    rows = np.maximum(rows, 1)
    gap = np.abs(positives / rows - overall_rate)
    chance = STANDARD_ERRORS * np.sqrt(overall_rate * (1 - overall_rate) / rows)
    return np.where(gap > chance, gap, 0)
