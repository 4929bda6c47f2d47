"""The coefficients of a linear model, in the user's units.

They are measured on the fitted chain, so they hold for whatever scaling, projection and calibration it has. The score
is the intercept, plus each number times its coefficient, plus the coefficient of each category, special code or blank
that the row has. Where a feature was ranked its effect is a curve, and the coefficient is that curve's mean slope over
the middle 95% of the training values.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fsclf.fitted.preparation import Ranks, Scaling
from fsclf.model.contributions import exact_contributions, log_probabilities
from fsclf.model.model import Model
from fsclf.steps.classifiers.scorecard.notation import BLANK
from fsclf.tables.dataset import special_value

INTERCEPT = "(intercept)"


def coefficients(model: Model) -> list[dict[str, Any]]:
    """With two classes, those of the log-odds. With more, those of each class's score."""
    classes = len(model.classes)
    if classes == 2:
        return _of_score(model, np.array([-1.0, 1.0]))
    contrasts = zip(model.classes, np.eye(classes) - 1 / classes)
    return [{"class": label, **row} for label, contrast in contrasts for row in _of_score(model, contrast)]


def _of_score(model: Model, contrast: np.ndarray) -> list[dict[str, Any]]:
    """The coefficients of one weighted sum of the classes' log-probabilities."""
    typical, levels, scaling = model.profile.typical, list(_levels(model)), _scaling(model)
    low, high = _spans(model)
    at_low, at_high, *at_levels = contrast @ _effects(model, low, high, levels)
    swings = at_high - at_low
    slopes = swings / (high - low)
    at_typical = slopes * typical
    typical_score = contrast @ log_probabilities(model, typical[None])[0]

    rows = [_row(INTERCEPT, None, typical_score - at_typical.sum())]
    for feature, name in enumerate(model.columns.names):
        if name not in model.columns.categories:
            span = {"low": float(low[feature]), "high": float(high[feature]), "swing": float(swings[feature])}
            rows.append(_row(name, None, slopes[feature]) | {"scaling": scaling, **span})
        for level, effects in zip(levels[feature], at_levels):
            rows.append(_row(name, level, effects[feature] + at_typical[feature]))
    return rows


def _effects(model: Model, low: np.ndarray, high: np.ndarray, levels: list[dict[str, float]]) -> np.ndarray:
    """The contributions at the low end, the high end and each level. One row tries a value of every feature at once."""
    tried, is_numeric = np.tile(model.profile.typical, (2 + max(map(len, levels)), 1)), model.columns.levels == 0
    tried[0, is_numeric], tried[1, is_numeric] = low[is_numeric], high[is_numeric]
    for feature, values in enumerate(levels):
        tried[2 : 2 + len(values), feature] = list(values.values())
    effects = exact_contributions(model, tried)
    assert effects is not None  # a linear model is additive
    return effects


def _row(feature: str, value: str | None, coefficient: float) -> dict[str, Any]:
    unscaled = dict.fromkeys(("scaling", "low", "high", "swing"))
    return {"feature": feature, "value": value, "coefficient": float(coefficient), **unscaled}


def _levels(model: Model) -> Iterator[dict[str, float]]:
    """For each feature, the values that have a coefficient of their own, and what stands for them in X."""
    columns = model.columns
    for name, blanks in zip(columns.names, model.profile.counts[:, -1]):
        levels = {category: float(at) for at, category in enumerate(columns.categories.get(name, ()))}
        levels |= {code: special_value(at) for at, code in enumerate(columns.specials.get(name, ()))}
        yield levels | {BLANK: np.nan} if blanks else levels


def _spans(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """The middle 95% of each feature, or one unit to each side where that is a single value."""
    low, high = model.profile.usual
    widening = np.where(low < high, 0, np.maximum(np.abs(low), 1))
    return low - widening, high + widening


def _scaling(model: Model) -> str:
    kinds = set(map(type, model.anatomy.preparation.transforms))
    return "rank" if Ranks in kinds else "standard" if Scaling in kinds else "none"
