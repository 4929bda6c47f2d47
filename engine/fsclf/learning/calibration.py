"""Turning scores into probabilities that new rows bear out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fsclf.fitted.composite import Chain, Transform
from fsclf.fitted.linear import Softmax, per_class
from fsclf.learning.folds import Fold, tested_rows
from fsclf.learning.likelihood import most_likely
from fsclf.runtime.parallel import in_threads
from fsclf.tables.dataset import Dataset

LEAST_SLOPE = 0.05  # scores may be found nearly useless, but never reversed


@dataclass(frozen=True)
class OutOfFold:
    rows: np.ndarray  # under time, the earliest rows are in no fold
    values: np.ndarray


def out_of_fold(data: Dataset, folds: list[Fold], score: Callable[[Fold], np.ndarray]) -> OutOfFold:
    values = list(in_threads(score, folds, data.X.size))
    return OutOfFold(tested_rows(folds), np.concatenate(values))


def calibrated(transforms: tuple[Transform, ...], scores: OutOfFold, data: Dataset) -> Chain:
    """The chain that ends in scores, given what the same scores were on rows that they had not seen."""
    link = fit_link(scores.values, data.y[scores.rows])
    return Chain(transforms, link, held_out=link.predict_proba(scores.values))


def fit_link(scores: np.ndarray, y: np.ndarray) -> Softmax:
    """Platt's scaling for any number of classes: one slope, and a bias per class.

    His softened targets keep the probabilities short of 0 and 1 when a few rows happen to be separable.
    """
    scores = per_class(scores)
    classes = scores.shape[1]
    doubt = 1 / (np.bincount(y, minlength=classes)[y, None] + 2)
    targets = np.where(np.eye(classes, dtype=bool)[y], 1 - doubt, doubt / (classes - 1))

    best = most_likely(
        targets,
        lambda parameters: parameters[0] * scores + parameters[1:],
        lambda excess: np.append((excess * scores).sum(), excess.sum(axis=0)),
        np.append(1, np.zeros(classes)),
        bounds=[(LEAST_SLOPE, None)] + [(None, None)] * classes,
        tol=1e-10,
    )
    return Softmax(float(best[0]), best[1:])
