"""What each cut-off would do: whom it approves, how many of them go bad, and what that costs."""

from typing import TYPE_CHECKING, Any

import numpy as np

from fsclf.learning.metrics import ratio
from fsclf.tables.cells.labels import match_classes
from fsclf.validation.results import defined
from fsclf.validation.run import Run

if TYPE_CHECKING:
    from fsclf.model.model import Model

APPROVAL_RATES = np.arange(1, 21) / 20


def cutoffs(run: Run, cost_matrix: np.ndarray, model: "Model | None") -> list[dict[str, Any]]:
    """A row for every 5% of approvals. A row is declined if its probability is at or above the threshold.

    Rows of equal probability are approved together, so an approval rate may lie above its step. With a
    scorecard, `points` is the same cut-off on its scale: the lowest score that is approved.
    """
    risks, level = np.unique(run.risk, return_inverse=True)
    goods, bads = (np.cumsum(np.bincount(level, run.weights * (run.actual == label))) for label in (0, 1))
    approved = goods + bads
    total = approved[-1]
    last = np.unique(np.searchsorted(approved / total, APPROVAL_RATES - 1e-9))
    outcomes = np.array([[goods[last], goods[-1] - goods[last]], [bads[last], bads[-1] - bads[last]]])
    columns = {
        "approval_rate": approved[last] / total,
        "threshold": np.append((risks[:-1] + risks[1:]) / 2, np.nan)[last],  # none is needed to approve everybody
        "bad_rate": bads[last] / approved[last],
        "bads_caught": ratio(bads[-1] - bads[last], bads[-1]),
        "cost": np.tensordot(cost_matrix, outcomes) / total,
    }
    if model is not None and model.anatomy.has_points and match_classes(run.classes, model.classes)[-1] == 1:
        columns["points"] = least_points(model, columns["threshold"])
    return [dict(zip(columns, map(defined, row))) for row in zip(*columns.values())]


def least_points(scorecard: "Model", thresholds: np.ndarray) -> np.ndarray:
    """The lowest whole score whose probability is below each threshold."""
    return np.floor(points_of(scorecard, thresholds)) + 1


def points_of(scorecard: "Model", probabilities: np.ndarray) -> np.ndarray:
    """Where these probabilities of the positive class lie on the card's scale."""
    scale, odds = scorecard.chain.notes["points_scale"], (1 - probabilities) / probabilities
    return scale["points"] + scale["double"] * np.log2(odds / scale["odds"])


def costs(run: Run, rule: str | float | None, model: "Model | None") -> np.ndarray:
    """The cost of each decision for each true class: by the rule, or else the model's, or else balanced."""
    from fsclf.learning.decision import cost_matrix

    if rule is None and model is not None:
        order = match_classes(run.classes, model.classes)
        return model.decision.costs[np.ix_(order, order)]
    shares = np.maximum(run.confusion.sum(axis=1), run.row_weight / 2)
    return cost_matrix("balanced" if rule is None else str(rule), run.classes, shares)
