"""The metrics of how well probabilities rank the rows.

Rows are ranked only within a stratum, which is the rows of one fold and one batch. The probabilities of different
models, or of different batches, are not on one scale.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fsclf.learning.metrics import count_by_score, ranked_classes, share_below
from fsclf.validation.metrics.estimate import Estimate
from fsclf.validation.run import Run, count_distinct, members, renumbered

NAMES = ("roc_auc", "pr_auc", "ks")
MEAN_OF_KOLMOGOROV = 0.87  # the mean KS of noise, in units of sqrt(1 / positives + 1 / negatives)


class Stratum(NamedTuple):
    rows: np.ndarray
    share: float  # of the mean over strata


class Ranking(NamedTuple):
    """The figures of one class against the rest, in the order of `NAMES`."""

    values: np.ndarray
    influence: np.ndarray
    optimism: np.ndarray


def estimates(run: Run) -> Iterator[tuple[str, Estimate]]:
    """The figures of the positive class or, with more than two classes, their means over the classes."""
    if run.probabilities is None:
        return
    parts, total, ranked = strata(run), None, []
    for label in ranked_classes(len(run.classes)):
        if ranking := _over_strata(run.actual == label, run.probabilities[:, label], run.weights, parts):
            total = ranking if total is None else Ranking(*map(np.add, total, ranking))
            ranked.append(label)
    if total is None:
        return
    smaller_side = np.minimum(run.rows_by_class, run.rows - run.rows_by_class)[ranked]
    resolution = float(np.linalg.norm(1 / np.maximum(smaller_side, 1))) / len(ranked)
    for part in total:
        part /= len(ranked)
    auc, average_precision, ks = (
        Estimate(min(float(value), 1), influence, resolution, optimism=optimism)
        for value, influence, optimism in zip(*total)
    )
    yield "roc_auc", replace(auc, resolution=resolution / 2)  # a row that surprises lands in the middle
    yield "gini", Estimate(2 * auc.value - 1, 2 * auc.influence, resolution, (-1, 1))
    yield "pr_auc", average_precision
    yield "ks", ks


def strata(run: Run) -> list[Stratum]:
    """The folds, or whole repeats if any fold lacks a class, each cut by batch. Folds count alike, batches by size."""
    present = count_distinct(run.actual)
    folds = members(run.model)
    if any(count_distinct(run.actual[rows]) < present for rows in folds):
        folds = members(run.repeat)
    if run.batch is None:
        return [Stratum(rows, 1) for rows in folds]
    parts = []
    for rows in folds:
        batch = renumbered(run.batch[rows])
        shares = np.bincount(batch, run.weights[rows]) / run.weights[rows].sum()
        parts += [Stratum(rows[within], share) for within, share in zip(members(batch), shares)]
    return parts


def _over_strata(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray, parts: list[Stratum]) -> Ranking | None:
    """The mean over the strata that hold both sides, if any does."""
    parts = [part for part in parts if 0 < np.count_nonzero(positive[part.rows]) < len(part.rows)]
    if not parts:
        return None
    scores = np.ascontiguousarray(scores)
    if len(parts[0].rows) == len(positive):
        return _ranking(positive, scores, weights)
    rankings = [_ranking(positive[rows], scores[rows], weights[rows]) for rows, _ in parts]
    shares = np.array([part.share for part in parts]) / sum(part.share for part in parts)
    mean = shares @ [ranking.values for ranking in rankings]
    influence = np.zeros((len(NAMES), len(positive)))
    for (rows, _), share, ranking in zip(parts, shares, rankings):
        between = np.outer(ranking.values - mean, _responsibility(positive[rows], weights[rows]))
        influence[:, rows] = share * (ranking.influence + between)
    return Ranking(mean, influence, shares @ [ranking.optimism for ranking in rankings])


def _responsibility(positive: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each row's part in how far its stratum lies from the mean. The side with fewer rows has the larger part."""
    side = positive.astype(np.intp)
    part_of_side = 1 - np.bincount(side) / len(side)
    return weights * (part_of_side / np.bincount(side, weights))[side]


def _ranking(positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> Ranking:
    cell, (negatives, positives) = count_by_score(positive, scores, weights)
    values, derivatives = zip(*(metric(negatives, positives) for metric in (_roc_auc, _average_precision, _ks)))
    influence = np.reshape(derivatives, (len(NAMES), -1)).take(cell, axis=1)
    influence *= weights

    # Average precision and KS are too high in a small sample. These allowances are on the generous side.
    _, average_precision, ks = values
    count = np.count_nonzero(positive)
    ks_of_noise = min(1, MEAN_OF_KOLMOGOROV * np.sqrt(1 / count + 1 / (len(positive) - count)))
    ks_optimism = ks_of_noise * np.cbrt(ks_of_noise / max(ks, ks_of_noise)) * (1 - ks**4)
    return Ranking(np.array(values), influence, np.array([0, (1 - average_precision) / count, ks_optimism]))


# Each of these takes the weight of the negatives and of the positives by rising score. It returns the figure, and
# its derivatives by the weight of a negative and of a positive row at each score.


def _roc_auc(negatives: np.ndarray, positives: np.ndarray) -> tuple[float, list[np.ndarray]]:
    negatives_below, positives_above = share_below(negatives), 1 - share_below(positives)
    auc = np.average(negatives_below, weights=positives)
    return auc, [(positives_above - auc) / negatives.sum(), (negatives_below - auc) / positives.sum()]


def _average_precision(negatives: np.ndarray, positives: np.ndarray) -> tuple[float, list[np.ndarray]]:
    hits, flagged = _at_or_above(positives), _at_or_above(positives + negatives)
    per_flagged = np.divide(1, flagged, out=np.zeros(len(flagged)), where=flagged > 0)
    precision = hits * per_flagged
    average = np.average(precision, weights=positives)
    # A row also changes the precision of every positive that scores no higher.
    lowered = np.cumsum(positives * precision * per_flagged)
    raised = np.cumsum(positives * (1 - precision) * per_flagged)
    return average, [-lowered / positives.sum(), (precision - average + raised) / positives.sum()]


def _ks(negatives: np.ndarray, positives: np.ndarray) -> tuple[float, list[np.ndarray]]:
    fallout, recall = (_at_or_above(side) / side.sum() for side in (negatives, positives))
    widest = np.abs(recall - fallout).argmax()
    gap, flagged = recall[widest] - fallout[widest], np.arange(len(recall)) >= widest
    by_negative = np.sign(gap) * (fallout[widest] - flagged) / negatives.sum()
    by_positive = np.sign(gap) * (flagged - recall[widest]) / positives.sum()
    return abs(gap), [by_negative, by_positive]


def _at_or_above(counts: np.ndarray) -> np.ndarray:
    return np.cumsum(counts[::-1])[::-1]
