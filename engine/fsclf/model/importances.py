"""How much each feature matters to a model that has no table of its own. The importances add up to 1."""

from typing import Any

import numpy as np

from fsclf.fitted.boosted import Boosted
from fsclf.fitted.trees import Trees
from fsclf.model.contributions import log_probabilities
from fsclf.model.model import Model
from fsclf.runtime.chunks import in_chunks


def importances(model: Model) -> list[dict[str, Any]]:
    """The most important feature first."""
    anatomy = model.anatomy
    match anatomy.core[0]:
        case Boosted() as boosted:
            measure, amounts = "gain", anatomy.by_feature(boosted.gains(len(anatomy.sources)))
        case Trees() as trees:
            measure, amounts = "impurity", anatomy.by_feature(_impurity_removed(trees, len(anatomy.sources)))
        case _:
            measure, amounts = "swing", _swings(model)
    shares = amounts / (amounts.sum() or 1)
    return [
        {"feature": model.columns.names[at], "importance": float(shares[at]), "measure": measure}
        for at in np.argsort(-shares, kind="stable")
    ]


def _impurity_removed(trees: Trees, width: int) -> np.ndarray:
    """How much the splits on each column lower the Gini impurity of the training rows."""
    impurity = trees.weight * (1 - (trees.shares**2).sum(axis=1))
    inner = np.flatnonzero(trees.feature >= 0)
    parents = inner.repeat(trees.branches[inner])  # of every node but the roots, in order
    left = np.bincount(parents, impurity[trees.count :], len(impurity))
    return np.bincount(trees.feature[inner], np.maximum(impurity - left, 0)[inner], width)


def _swings(model: Model) -> np.ndarray:
    """How far a typical row's score moves as one feature runs over its categories, or the middle 95% of its values."""
    typical = model.profile.typical
    tried = [np.arange(levels) if levels else ends for levels, ends in zip(model.columns.levels, model.profile.usual.T)]
    counts = np.array([len(values) for values in tried])
    features, values = np.arange(len(typical)).repeat(counts), np.concatenate(tried)

    def scores(trials: np.ndarray) -> np.ndarray:
        rows = np.tile(typical, (len(trials), 1))
        rows[np.arange(len(trials)), features[trials]] = values[trials]
        logs = log_probabilities(model, rows)
        return logs - logs.mean(axis=1, keepdims=True)

    moved, starts = in_chunks(scores, np.arange(len(values)), len(typical)), np.cumsum(counts) - counts
    return (np.maximum.reduceat(moved, starts) - np.minimum.reduceat(moved, starts)).mean(axis=1)
