"""What `anova`, `lasso` and `stable` share: a cut by q-value or by rank, directions, and fold changes."""

import numpy as np

from fsclf.learning.selection import Selection
from fsclf.steps.selection.moderated import ClassMoments
from fsclf.tables.dataset import Dataset

LARGEST_LOG = 50  # hardly any gene has a mean above this on a logarithmic scale, and many do on a linear one
SHARE_ABOVE = 0.1

TOP_HELP = "keep at most this many"
FDR_HELP = "keep the features whose q-value is at most this"


def keep_best(outcome: Selection, ranking: np.ndarray, q: np.ndarray, top: int | None, fdr: float | None) -> None:
    """Of the features in `ranking`, best first, keep those within both limits. `q` is in the same order."""
    outcome.note("rank", ranking, np.arange(1, len(ranking) + 1))
    outcome.note("q_value", ranking, q)
    if top is not None:
        outcome.drop(ranking[top:], f"not among the top {top}")
    if fdr is not None:
        outcome.drop(ranking[q > fdr], f"q-value above {fdr:g}")
    if outcome.selected.any():
        outcome.summary.append(f"the largest q-value among them is {q[outcome.selected[ranking]].max():.2g}")
    elif len(ranking):
        outcome.warning = (
            f"no feature has a q-value of {fdr:g} or less (the least is {q.min():.2g}); "
            "raise fdr, or set top in its place to keep the best few whatever their q-values"
        )


def note_changes(outcome: Selection, data: Dataset) -> None:
    """Compare each numeric feature in the positive class with the rest. Among more classes, take its highest one."""
    by_class = ClassMoments.of(data.X, data.y, data.row_weights, len(data.classes))
    features = np.flatnonzero((data.columns.levels == 0) & ((by_class.counts > 0).sum(axis=0) > 1))
    if not len(features):
        return
    counts, means = by_class.counts[:, features], by_class.means[:, features]
    two_classes = len(data.classes) == 2
    chosen = np.ones(len(features), int) if two_classes else np.where(counts > 0, means, -np.inf).argmax(axis=0)
    is_chosen = np.arange(len(data.classes))[:, None] == chosen
    inside = np.average(means, axis=0, weights=is_chosen)
    outside = np.average(means, axis=0, weights=counts * ~is_chosen)

    if two_classes:
        directions = np.where(inside > outside, "up", np.where(inside < outside, "down", ""))
        compared = f"{data.classes[1]} against {data.classes[0]}"
    else:
        directions = np.array([f"up in {name}" for name in data.classes])[chosen]
        compared = "the highest class against the rest"
    is_logged = np.mean(np.abs(means).max(axis=0) > LARGEST_LOG) < SHARE_ABOVE
    outcome.note("direction", features, directions)
    outcome.note("log2_fold_change", features, inside - outside if is_logged else _log2_ratios(inside, outside))
    scale = "taking the values as log2" if is_logged else "as ratios of means, since the values are not logarithms"
    outcome.summary.append(f"fold changes are of {compared}, {scale}")


def _log2_ratios(numerators: np.ndarray, denominators: np.ndarray) -> np.ndarray:
    positive = (numerators > 0) & (denominators > 0)
    return np.log2(np.divide(numerators, denominators, out=np.full(len(positive), np.nan), where=positive))
