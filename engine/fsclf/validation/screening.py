"""Figures for each column on its own: blanks, distinct values, the AUC and the information value."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from fsclf.learning.recoding import with_category_scores
from fsclf.runtime.chunks import slices
from fsclf.runtime.parallel import in_threads
from fsclf.tables.dataset import FEW_CATEGORIES, Dataset, is_number

BINS = 10
EMPTY_BIN_ROWS = 0.5  # stands in for a class that a bin lacks, whose logarithm would be infinite
CELLS_AT_ONCE = 1 << 21


class Screening(NamedTuple):
    """An entry for each column. The last two are NaN where there is nothing to compare."""

    missing: np.ndarray
    distinct: np.ndarray
    roc_auc: np.ndarray  # of two classes, below 0.5 where higher values speak against the positive one
    information_value: np.ndarray


class _Values(NamedTuple):
    """The distinct values of some columns, column after column and in rising order. A blank is a value too."""

    column: np.ndarray
    is_number: np.ndarray  # on the column's scale, so neither blank, special nor a category
    is_blank: np.ndarray
    rows: np.ndarray  # how many hold it
    weights: np.ndarray  # of those rows, as classes by values


def screen(data: Dataset) -> Screening:
    """Rows of class -1 count only as blanks and values. Of more than two classes, each is set against the rest.

    Ranked by their own rates, hundreds of categories of noise would look strong. So they are scored out of fold.
    """
    screening = _screen_in_sample(data)
    large = np.flatnonzero(data.columns.levels > FEW_CATEGORIES)
    if len(large) and data.classes:
        labelled = data.only(large).rows(data.y >= 0)
        figures = []
        for label in _compared_classes(data):
            against_the_rest = replace(labelled, y=(labelled.y == label).astype(int), classes=("rest", "class"))
            figures.append(_screen_in_sample(with_category_scores(against_the_rest, seed=0)[1]))
        shares = labelled.class_weights[_compared_classes(data)]
        screening.roc_auc[large] = _mean([np.maximum(each.roc_auc, 0.5) for each in figures], shares)
        screening.information_value[large] = _mean([each.information_value for each in figures], shares)
    return screening


def _compared_classes(data: Dataset) -> list[int]:
    return [1] if len(data.classes) == 2 else list(range(len(data.classes)))


def _mean(by_class: list[np.ndarray], shares: np.ndarray) -> np.ndarray:
    """Each class counts by its size, so that a tiny one cannot make noise look strong."""
    return np.average(by_class, axis=0, weights=shares)


def _screen_in_sample(data: Dataset) -> Screening:
    runs = slices(data.X.shape[1], len(data.y), CELLS_AT_ONCE)
    by_class = np.argsort(data.y, kind="stable")
    return Screening(*map(np.concatenate, zip(*in_threads(partial(_screen_columns, data, by_class), runs))))


def _screen_columns(data: Dataset, by_class: np.ndarray, run: slice) -> Screening:
    is_category = data.columns.levels[run] > 0
    values, count = _distinct_values(data, by_class, run, is_category), len(is_category)
    missing = np.bincount(values.column, values.rows * values.is_blank, count).astype(int)
    distinct = np.bincount(values.column[~values.is_blank], minlength=count)
    if not data.classes or not count:
        return Screening(missing, distinct, np.full(count, np.nan), np.full(count, np.nan))

    total = values.weights.sum(axis=0)
    bins = _bins(values, total)
    classes = [values.weights[label] for label in _compared_classes(data)]
    aucs = [_auc(values, is_category, positive, total - positive) for positive in classes]
    if len(classes) > 1:
        aucs = [np.fmax(np.maximum(auc, 1 - auc), 0.5) for auc in aucs]
    informations = [_information_value(values, bins, positive, total - positive) for positive in classes]
    shares = np.array([positive.sum() for positive in classes])
    return Screening(missing, distinct, _mean(aucs, shares), _mean(informations, shares))


def _distinct_values(data: Dataset, by_class: np.ndarray, run: slice, is_category: np.ndarray) -> _Values:
    X, y = np.ascontiguousarray(data.X[:, run].T).take(by_class, axis=1), data.y[by_class]
    X[np.isnan(X)] = np.inf
    if data.weights is None:  # the rows of a class are then all alike, and sorted classes merge much faster
        for of_one_class in np.split(X, np.flatnonzero(np.diff(y)) + 1, axis=1):
            of_one_class.sort()
    order = X.argsort(kind="stable")
    X = X.take(order + len(y) * np.arange(len(X))[:, None])
    is_first = np.ones(X.shape, bool)
    is_first[:, 1:] = X[:, 1:] != X[:, :-1]
    starts = np.flatnonzero(is_first)
    rows = np.diff(starts, append=X.size)

    height = len(data.classes) + 1  # the first row is for class -1
    cells = np.repeat(np.arange(len(starts)), rows) + ((y + 1) * len(starts)).take(order.ravel())
    row_weights = None if data.weights is None else data.weights[by_class].take(order.ravel())
    weights = np.bincount(cells, row_weights, len(starts) * height).reshape(height, -1)[1:].astype(float)
    column, value = starts // len(data.y), X.take(starts)
    is_blank = np.isinf(value)
    return _Values(column, is_number(value) & ~is_blank & ~is_category[column], is_blank, rows, weights)


def _shares_below(column: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each value, the share of its column's weight that lies below it, counting half of its own."""
    totals = np.bincount(column, weights)
    below = np.cumsum(weights) - weights / 2 - (np.cumsum(totals) - totals)[column]
    return below / np.maximum(totals, 1e-300)[column]


def _auc(values: _Values, is_category: np.ndarray, positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
    """Numbers are ranked as they are, and categories by their rates. Blanks count only among categories."""
    column, order = values.column, np.arange(len(positive))
    among_categories = np.flatnonzero(is_category[column])
    rates = positive[among_categories] / np.maximum((positive + negative)[among_categories], 1e-300)
    order[among_categories] = among_categories[np.lexsort((rates, column[among_categories]))]
    counted = values.is_number | is_category[column]
    positive, negative = (positive * counted)[order], (negative * counted)[order]
    positives, negatives = np.bincount(column, positive), np.bincount(column, negative)
    wins = np.bincount(column, positive * _shares_below(column, negative))
    return wins / np.where((positives > 0) & (negatives > 0), positives, np.nan)


def _bins(values: _Values, total: np.ndarray) -> np.ndarray:
    """Each value's bin, numbered through all the columns. Whatever is not a number has a bin of its own."""
    tenths = (_shares_below(values.column, total * values.is_number) * BINS).astype(int)
    same_bin = values.is_number[1:] & values.is_number[:-1] & (np.diff(tenths) == 0) & (np.diff(values.column) == 0)
    return np.append(0, np.cumsum(~same_bin))


def _information_value(values: _Values, bins: np.ndarray, positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
    column = values.column[np.flatnonzero(np.diff(bins, prepend=-1))]
    is_used = np.bincount(bins, positive + negative) > 0

    def shares(weights: np.ndarray) -> np.ndarray:
        in_bins = np.bincount(bins, weights)
        return np.where(in_bins > 0, in_bins, EMPTY_BIN_ROWS) / np.bincount(column, in_bins)[column]

    of_positive, of_negative = shares(positive), shares(negative)
    return np.bincount(column, is_used * (of_positive - of_negative) * np.log(of_positive / of_negative))
