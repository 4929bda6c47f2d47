"""Reasons for a score, in the user's column names.

A score is the log-odds of the positive class or, among more classes, the predicted one's log-probability above their
mean. For XGBoost (by TreeSHAP) and linear models, the baseline and all contributions add up to it. For any other
model a feature's contribution is what the score loses when that feature alone is set to its typical value.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from fsclf.fitted.boosted import Boosted
from fsclf.fitted.composite import Pipe
from fsclf.fitted.linear import Linear, Softmax, per_class
from fsclf.fitted.preparation import Encoding, Ranks, Scaling
from fsclf.model.model import Model
from fsclf.runtime.chunks import in_chunks
from fsclf.tables.writing import as_inert_text

LEAST_VOTE = 1e-3  # forests and neighbours give probabilities of exactly 0


def reasons(model: Model, X: np.ndarray, count: int) -> dict[str, Any]:
    """Columns that give each row's baseline and its `count` strongest reasons."""
    baseline, parts = contributions(model, X)
    strongest = np.argsort(-np.abs(parts), axis=1, kind="stable")[:, :count]
    names, columns = as_inert_text(model.columns.names), {"baseline": pa.array(baseline.astype(np.float32))}
    for number, features in enumerate(strongest.T, 1):
        columns[f"reason_{number}"] = names.take(features)
        columns[f"contribution_{number}"] = parts[np.arange(len(X)), features].astype(np.float32)
    return columns


def contributions(model: Model, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's baseline, and a contribution per feature."""
    if not len(X):
        return np.empty(0), X
    classes = len(model.classes)
    if classes == 2:
        contrast = np.tile([-1.0, 1.0], (len(X), 1))
    else:
        contrast = np.eye(classes)[model.decision.decide(model.score_features(X))] - 1 / classes
    floor = 1e-300 if isinstance(model.chain.scorer, Softmax) else LEAST_VOTE

    def logs(rows: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(model.chain.predict_proba(rows), floor) * model.decision.shift)

    score, typical = (logs(X) * contrast).sum(axis=1), model.profile.typical
    if (exact := _exact(model, X)) is not None:
        parts = np.einsum("rcf,rc->rf", exact, contrast)
        return score - parts.sum(axis=1), parts

    def occluded(cells: np.ndarray) -> np.ndarray:
        rows, features = np.divmod(cells, X.shape[1])
        altered = X[rows]
        altered[np.arange(len(cells)), features] = typical[features]
        return score[rows] - (logs(altered) * contrast[rows]).sum(axis=1)

    return contrast @ logs(typical[None])[0], in_chunks(occluded, np.arange(X.size), X.shape[1]).reshape(X.shape)


def _exact(model: Model, X: np.ndarray) -> np.ndarray | None:
    """Each feature's share of each class's score, as rows by classes by features, if the model is additive."""
    if not isinstance(link := model.chain.scorer, Softmax):
        return None
    match model.chain.transforms:
        case [Boosted() as boosted]:
            parts = in_chunks(boosted.contributions, X, 1000)
        case [*scalings, Encoding() as encoding, Linear() as linear] if all(
            isinstance(s, Scaling | Ranks) for s in scalings
        ):
            prepare = Pipe((*scalings, encoding)).transform
            terms = (prepare(X) - prepare(model.profile.typical[None]))[:, None] * linear.weights.T
            order = np.argsort(encoding.sources, kind="stable")
            starts = np.searchsorted(encoding.sources[order], np.arange(X.shape[1]))
            parts = np.add.reduceat(terms[:, :, order], starts, axis=2)
        case _:
            return None
    return link.slope * per_class(parts)
