"""What a model computes, as a table: points, coefficients, pairs, or else how much each feature matters."""

from typing import Any

import numpy as np

from fsclf.fitted.pairs import Pairs
from fsclf.fitted.scorecard import Card, Characteristic
from fsclf.model.coefficients import coefficients
from fsclf.model.importances import importances
from fsclf.model.model import Model
from fsclf.steps.classifiers.scorecard.notation import bin_names
from fsclf.tables.writing import Sheet


def terms(model: Model) -> Sheet:
    match model.anatomy.core[0]:
        case Card() as card:
            rows = _points(model, card)
        case Pairs() as pairs:
            rows = _pairs(model, pairs)
        case _ if model.anatomy.linear_weights is not None:
            rows = coefficients(model)
        case _:
            rows = importances(model)
    return Sheet.of_records(rows)


def _points(model: Model, card: Card) -> list[dict[str, Any]]:
    table = []
    for source, each in zip(model.anatomy.sources, card.characteristics):
        feature = model.columns.names[source]
        names, evidence = bin_names(each.binning, feature, model.columns), _weights_of_evidence(each)
        for at, (name, rows) in enumerate(zip(names, each.rows.tolist())):
            table.append(
                {
                    "feature": feature,
                    "bin": name,
                    "points": int(each.points[at]),
                    "rows": int(rows) if rows.is_integer() else rows,
                    "rate": float(each.positives[at] / rows) if rows else None,
                    "woe": float(evidence[at]) if rows else None,
                }
            )
    return table


def _weights_of_evidence(characteristic: Characteristic) -> np.ndarray:
    """The log of each bin's share of the negatives over its share of the positives. A count of 0 is taken as a half."""
    positives = characteristic.positives
    negatives = characteristic.rows - positives
    odds = np.where(negatives > 0, negatives, 0.5) / np.where(positives > 0, positives, 0.5)
    return np.log(odds * positives.sum() / negatives.sum())


def _pairs(model: Model, pairs: Pairs) -> list[dict[str, Any]]:
    """A pair votes for its class where `higher` is above `lower`."""
    names = [model.columns.names[source] for source in model.anatomy.sources]
    classes = model.classes[1:] if len(model.classes) == 2 else model.classes
    return [
        {"higher": names[higher], "lower": names[lower], "class": classes[output], "strength": float(strength)}
        for higher, lower, output, strength in zip(pairs.higher, pairs.lower, pairs.outputs, pairs.strengths)
    ]
