"""The reasons for a decision, in the user's column names and with the row's own values."""

from typing import Any

import numpy as np
import pyarrow as pa

from fsclf.model.contributions import contributions
from fsclf.model.model import Model
from fsclf.tables.matching import Match
from fsclf.tables.table import Block

NEGLIGIBLE = 1e-9  # a contribution this small is an error of rounding


def reasons(
    model: Model, match: Match, block: Block, X: np.ndarray, predicted: np.ndarray, count: int
) -> dict[str, Any]:
    """Columns that give each row's `count` strongest reasons, its baseline, and what all other features contribute.

    With two classes, only a feature that speaks for the predicted class is a reason, so a row may have fewer.
    """
    baseline, parts = contributions(model, X)
    two_classes = len(model.classes) == 2
    support = np.where(predicted[:, None] == 1, parts, -parts) if two_classes else np.abs(parts)
    strongest = np.argsort(-support, axis=1, kind="stable")[:, :count]
    is_reason = np.take_along_axis(support, strongest, axis=1) > NEGLIGIBLE
    listed = np.take_along_axis(parts, strongest, axis=1)

    names, values = pa.array(model.columns.names), _cells(match, block, strongest, is_reason)
    columns = {"baseline": pa.array(baseline.astype(np.float32))}
    for at, features in enumerate(strongest.T):
        blank = ~is_reason[:, at]
        columns[f"reason_{at + 1}"] = names.take(pa.array(features, mask=blank))
        columns[f"value_{at + 1}"] = values[at]
        columns[f"contribution_{at + 1}"] = pa.array(listed[:, at].astype(np.float32), mask=blank)
    columns["others"] = pa.array((parts.sum(axis=1) - (listed * is_reason).sum(axis=1)).astype(np.float32))
    return columns


def _cells(match: Match, block: Block, features: np.ndarray, wanted: np.ndarray) -> list[pa.Array]:
    """For each column of `features`, the text that the block has for each row's feature."""
    wanted = wanted & (match.places[features] >= 0)
    needed = np.unique(features[wanted])
    text = block.cells(match.places[needed]) if len(needed) else pa.array([], pa.string())
    positions = np.arange(len(features))[:, None] * len(needed) + np.searchsorted(needed, features)
    return [text.take(pa.array(column, mask=~there)) for column, there in zip(positions.T, wanted.T)]
