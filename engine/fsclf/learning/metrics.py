"""Classification metrics. Each takes rows of weights, so that all bootstrap replicates are scored at once."""

import numpy as np

FROM_CONFUSION = ("accuracy", "balanced_accuracy", "precision", "recall", "specificity", "f1", "mcc")
FROM_RANKING = ("roc_auc", "pr_auc", "gini", "ks")
METRICS = (*FROM_CONFUSION, *FROM_RANKING, "brier", "mae", "mse", "log_loss")
LOWER_IS_BETTER = ("brier", "mae", "mse", "log_loss")
SMALLEST_PROBABILITY = np.finfo(float).eps


def confusion(actual: np.ndarray, predicted: np.ndarray, classes: int, weights: np.ndarray) -> np.ndarray:
    """Replicates by actual by predicted."""
    cells = actual * classes + predicted
    return np.array([np.bincount(cells, row, classes**2) for row in weights]).reshape(-1, classes, classes)


def against_the_rest(counts: np.ndarray) -> dict[str, np.ndarray]:
    """Each class against the rest, as replicates by classes; NaN where undefined."""
    hits, actual, called = np.einsum("bii->bi", counts), counts.sum(axis=2), counts.sum(axis=1)
    others = actual.sum(axis=1, keepdims=True) - actual
    return {
        "precision": ratio(hits, called),
        "recall": ratio(hits, actual),
        "specificity": ratio(others - called + hits, others),
        "f1": ratio(2 * hits, actual + called),
    }


def from_confusion(counts: np.ndarray) -> dict[str, np.ndarray]:
    """Figures of one class are the positive one's, or with more than two classes the mean over them."""
    each = against_the_rest(counts)
    hits, actual, called = np.einsum("bii->b", counts), counts.sum(axis=2), counts.sum(axis=1)
    total, binary = actual.sum(axis=1), counts.shape[1] == 2
    if not binary:  # a class that occurs and is never predicted counts against the mean
        each["precision"] = np.where(np.isnan(each["precision"]) & (actual > 0), 0, each["precision"])
    spread = np.sqrt((total**2 - np.square(actual).sum(axis=1)) * (total**2 - np.square(called).sum(axis=1)))
    return {
        "accuracy": ratio(hits, total),
        "balanced_accuracy": np.where((actual > 0).sum(axis=1) > 1, known_mean(each["recall"].T), np.nan),
        **{name: values[:, -1] if binary else known_mean(values.T) for name, values in each.items()},
        "mcc": ratio(hits * total - (actual * called).sum(axis=1), spread),
    }


def from_ranking(actual: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Of the positive class, or with more than two classes the mean of each against the rest."""
    classes = probabilities.shape[1]
    each = []
    for label in range(classes) if classes > 2 else [1]:
        hits, alarms = sweep(actual == label, probabilities[:, label], weights)
        recall, fallout = ratio(hits, hits[:, -1:]), ratio(alarms, alarms[:, -1:])
        auc = np.trapezoid(recall, fallout)
        precision = np.nan_to_num(ratio(hits, hits + alarms))
        average_precision = np.where(np.isnan(auc), np.nan, (np.diff(recall) * precision[:, 1:]).sum(axis=1))
        each.append([auc, average_precision, 2 * auc - 1, np.abs(recall - fallout).max(axis=1)])
    return dict(zip(FROM_RANKING, known_mean(np.array(each))))


def from_errors(
    actual: np.ndarray, predicted: np.ndarray, probabilities: np.ndarray, weights: np.ndarray
) -> dict[str, np.ndarray]:
    classes, given = probabilities.shape[1], probabilities[np.arange(len(actual)), actual]
    squared = np.square(probabilities).sum(axis=1) - 2 * given + 1
    losses = {
        "brier": squared / 2 if classes == 2 else squared,
        "mae": actual != predicted,  # classes have no order, so every wrong label is off by one
        "mse": actual != predicted,
        "log_loss": -np.log(np.maximum(given, SMALLEST_PROBABILITY)),
    }
    return {name: ratio(weights @ loss, weights.sum(axis=1)) for name, loss in losses.items()}


def sweep(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positives and the negatives flagged as a threshold falls through the scores, starting from none."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    # Within a run of negatives the curves are straight, so only its end matters.
    positives = np.append(np.diff(np.cumsum(positive[order])[ends], prepend=0) > 0, True)
    starts = np.append(0, ends[positives[:-1] | positives[1:]][:-1] + 1)
    ordered = weights[:, order]
    flagged, hits = (
        np.add.reduceat(part, starts, axis=1, dtype=float) for part in (ordered, ordered * positive[order])
    )
    start = np.zeros((len(weights), 1))
    return np.hstack([start, hits]).cumsum(axis=1), np.hstack([start, flagged - hits]).cumsum(axis=1)


def roc_auc(actual: np.ndarray, probabilities: np.ndarray) -> float:
    """For tuning: a half where the rows hold one class only."""
    return float(np.nan_to_num(from_ranking(actual, probabilities, np.ones((1, len(actual))))["roc_auc"][0], nan=0.5))


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 0, below, np.nan)


def known_mean(values: np.ndarray) -> np.ndarray:
    """The mean along the first axis of the values that are defined."""
    return ratio(np.nansum(values, axis=0), (~np.isnan(values)).sum(axis=0))
