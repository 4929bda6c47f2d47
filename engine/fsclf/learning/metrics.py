"""What steps measure while they tune. The metrics that `evaluate` reports are in `validation/metrics`."""

import numpy as np


def roc_auc(actual: np.ndarray, probabilities: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The ROC AUC or, with more than two classes, its mean over them. It is a half where all rows are of one class."""
    weights = np.ones(len(actual)) if weights is None else weights
    areas = []
    for label in ranked_classes(probabilities.shape[1]):
        _, (negatives, positives) = count_by_score(actual == label, probabilities[:, label], weights)
        if negatives.any() and positives.any():
            areas.append(np.average(share_below(negatives), weights=positives))
    return float(np.mean(areas)) if areas else 0.5


def ranked_classes(classes: int) -> range:
    """The classes that are ranked against the rest: the positive one of two, and else each."""
    return range(1 if classes == 2 else 0, classes)


def count_by_score(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's cell in a table, and that table: the weight of the negatives and of the positives, by rising score.

    Each score that a positive row has gets a column, and so does each gap between two of them. Negatives within
    one gap are alike to every ranking metric, so only the positives need sorting.
    """
    thresholds = np.append(np.unique(scores[positive]).astype(float), np.inf)
    above = np.searchsorted(thresholds, scores)
    column = 2 * above + (thresholds[above] == scores)
    width = 2 * len(thresholds) - 1
    cell = column + width * positive
    return cell, np.bincount(cell, weights, 2 * width).reshape(2, width)


def share_below(counts: np.ndarray) -> np.ndarray:
    """For each column of scores, the share of these rows that score lower, with ties counting half."""
    return (np.cumsum(counts) - counts / 2) / counts.sum()


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """The quotient, or NaN where there is nothing to divide by."""
    return numerator / np.where(denominator > 0, denominator, np.nan)
