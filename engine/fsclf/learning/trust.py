"""The one rule for a table that arrives already selected, as in `select fcbf | train svm`.

Its selection cannot be redone in each inner fold, so the folds would confirm features that were chosen by luck.
`select` therefore passes on a *trust* between 0 and 1, and `train` keeps only that share of the distance between
the model's log-odds and those of the class shares. The rule is empirical; benchmarks/trust.py reproduces it.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from fsclf.fitted.linear import Softmax, safe_log
from fsclf.learning.classifier import Classifier
from fsclf.runtime.chunks import in_chunks
from fsclf.runtime.progress import log
from fsclf.tables.cells.numbers import is_plain
from fsclf.tables.dataset import Dataset
from fsclf.tables.table import Table

if TYPE_CHECKING:
    from fsclf.learning.fitting import FittedRecipe

STEEPNESS = 16
LEAST_TRUST, LOW_TRUST = 0.05, 0.5
MOST_ROWS = 20_000  # luck cannot flatter the features of a longer table enough to matter


def trust_in(selected: Dataset, offered: int, steepness: float = STEEPNESS) -> float:
    """Near 1 where the kept features part the classes far better than the luckiest of all those offered would.

    With k of p features kept from n rows, luck gives the best cuts a log-likelihood ratio of about ln(n p / k).
    """
    if len(selected.y) > MOST_ROWS:
        return 1.0
    rows, kept = selected.X.shape
    ratios = in_chunks(
        lambda features: _best_cut_ratios(selected, features), np.arange(kept), rows * len(selected.classes)
    )
    evidence = np.average(ratios, weights=ratios + 1e-9)
    luck = np.log(rows * offered / kept)
    doubt = 1 - evidence**steepness / (evidence**steepness + luck**steepness)
    share_dropped = 1 - kept / offered  # a step that keeps everything has chosen nothing
    return max(round(float(1 - doubt * share_dropped), 2), LEAST_TRUST)


def passed_on_trust(table: Table) -> float:
    """The trust that `select` gave this table, or 1 if it has not been through a selection."""
    text = table.roles.trust or "1"
    if not (is_plain(text) and 0 < float(text) <= 1):
        raise table.damaged_roles()
    return float(text)


def tempered(fitted: "FittedRecipe", classifier: Classifier, trust: float, priors: np.ndarray) -> "FittedRecipe":
    """The fitted recipe with its log-odds drawn towards those of the class shares."""
    if trust == 1 or not classifier.calibrate or not isinstance(fitted.chain.scorer, Softmax):
        return fitted
    if trust < LOW_TRUST:
        log.warning(
            "luck could explain the features that were selected, so the probabilities stay near the classes' shares; "
            "`fsclf crossval` shows whether the recipe works"
        )
    link = Softmax(trust, (1 - trust) * np.log(priors))
    chain = classifier.with_link(fitted.chain, link)
    out_of_fold = fitted.out_of_fold
    if out_of_fold is not None:
        logs = safe_log(out_of_fold.probabilities)
        out_of_fold = out_of_fold._replace(probabilities=link.predict_proba(logs))
    chain = replace(chain, notes=chain.notes | {"trust_in_selection": trust})
    return replace(fitted, chain=chain, out_of_fold=out_of_fold)


def _best_cut_ratios(data: Dataset, features: np.ndarray) -> np.ndarray:
    """For each feature, the log-likelihood ratio of its best cut in two against no cut."""
    X = data.X[:, features]
    for column in np.flatnonzero(data.columns.levels[features]):  # categories are ordered by their share of one class
        codes = np.nan_to_num(X[:, column] + 1).astype(int)
        X[:, column] = (np.bincount(codes, data.y == data.y.max()) / np.maximum(np.bincount(codes), 1))[codes]
    order = np.argsort(X, axis=0)
    below = np.cumsum(data.y[order] == np.arange(len(data.classes))[:, None, None], axis=1)  # classes, cuts, features
    everything = below[:, -1:]
    ratios = _log_likelihood(below) + _log_likelihood(everything - below) - _log_likelihood(everything)
    ordered = np.take_along_axis(X, order, axis=0)
    can_cut = ~np.isnan(ordered[:-1]) & (ordered[1:] != ordered[:-1])
    return np.where(can_cut, ratios[:-1], 0).max(axis=0)


def _log_likelihood(counts: np.ndarray) -> np.ndarray:
    """Of class counts along the first axis, under their own shares."""
    totals = counts.sum(axis=0)
    return (counts * np.log(np.maximum(counts, 1))).sum(axis=0) - totals * np.log(np.maximum(totals, 1))
