"""Learning how to recode blanks, special codes and large categories for a step that cannot take them as they are."""

from dataclasses import replace

import numpy as np

from fsclf.fitted.composite import Transform
from fsclf.fitted.recoding import CategoryScores, Flags
from fsclf.tables.dataset import FEW_CATEGORIES, Columns, Dataset, special_value

FALSE_FLAGS = 0.1  # a bound on the chance that any blank is flagged by luck
SCORING_FOLDS = 10
PRIOR_ROWS = 10  # a category's class shares are drawn towards the priors as if by this many rows


def recoded(data: Dataset, seed: int) -> tuple[tuple[Transform, ...], Dataset]:
    """The transforms, if any are needed, and the training rows after them."""
    if data.derived:
        return (), data
    flags, data = _with_flags(data)
    scores, data = with_category_scores(data, seed)
    return (*flags, *scores), data


def _with_flags(data: Dataset) -> tuple[tuple[Flags, ...], Dataset]:
    """Every special code gets a flag, and so does a feature's being blank where that tells about the class."""
    columns = data.columns
    wanted = [(at, np.nan, "blank") for at in _informative_blanks(data)]
    if columns.specials:
        for at, name in enumerate(columns.names):
            wanted += [(at, special_value(nth), code) for nth, code in enumerate(columns.specials.get(name, ()))]
    if not wanted:
        return (), data
    features, values, _ = zip(*wanted)
    flags = Flags(np.array(features), np.array(values))
    names = [f"{columns.names[at]} is {code}" for at, _, code in wanted]
    flagged = Columns((*columns.names, *names), columns.categories | dict.fromkeys(names, ("no", "yes")))
    return (flags,), replace(data, X=flags.transform(data.X), columns=flagged)


def _informative_blanks(data: Dataset) -> np.ndarray:
    """The features whose blanks fall on the classes more unevenly than luck allows, by the likelihood-ratio test."""
    features = np.flatnonzero(np.isnan(data.X.sum(axis=0)))
    if not len(features):
        return features
    is_blank = np.isnan(data.X[:, features])
    blanks = np.array([is_blank[data.y == label].sum(axis=0) for label in range(len(data.classes))])
    observed = np.array([blanks, data.class_counts[:, None] - blanks])
    expected = observed.sum(axis=1, keepdims=True) * data.class_counts[:, None] / len(data.y)
    statistic = 2 * (observed * np.log(np.maximum(observed, 1) / np.maximum(expected, 1e-300))).sum(axis=(0, 1))
    return features[statistic > _chi_squared_bound(len(data.classes) - 1, FALSE_FLAGS / len(features))]


def _chi_squared_bound(degrees_of_freedom: int, chance: float) -> float:
    """A value that chi-squared exceeds with at most this chance, after Laurent and Massart (2000)."""
    exponent = -np.log(chance)
    return degrees_of_freedom + 2 * np.sqrt(degrees_of_freedom * exponent) + 2 * exponent


def with_category_scores(data: Dataset, seed: int) -> tuple[tuple[CategoryScores, ...], Dataset]:
    """A feature of many categories becomes its categories' log-odds. No training row's score uses its own label."""
    columns = data.columns
    features = np.flatnonzero(columns.levels > FEW_CATEGORIES)
    if not len(features):
        return (), data
    groups = np.arange(len(data.y)) if data.groups is None else data.groups
    folds = np.random.default_rng(seed).integers(SCORING_FOLDS, size=groups.max() + 1)[groups]
    scores, row_scores = [], []
    for at in features:
        categories = np.nan_to_num(data.X[:, at], nan=columns.levels[at]).astype(np.intp)
        totals = np.zeros((SCORING_FOLDS, columns.levels[at] + 1, len(data.classes)))
        np.add.at(totals, (folds, categories, data.y), data.row_weights)
        scores.append(_log_odds(totals.sum(axis=0), data))
        row_scores.append(_log_odds(totals.sum(axis=0) - totals, data)[folds, categories])

    transform, scored = CategoryScores(features, tuple(scores)), [columns.names[at] for at in features]
    further = [f"{name} for {label}" for name in scored for label in data.classes[2:]]
    categories_left = {name: levels for name, levels in columns.categories.items() if name not in scored}
    X = transform.placed(data.X, row_scores)
    return (transform,), replace(data, X=X, columns=Columns((*columns.names, *further), categories_left))


def _log_odds(totals: np.ndarray, data: Dataset) -> np.ndarray:
    """From the weight of each class, along the last axis, to every later class's log-odds against the first."""
    logs = np.log(totals + PRIOR_ROWS * data.priors)
    return logs[..., 1:] - logs[..., :1]
