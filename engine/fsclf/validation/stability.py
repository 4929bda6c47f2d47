"""How alike the selections of different folds are."""

from typing import Any

import numpy as np

from fsclf.runtime.progress import log
from fsclf.tables.writing import Sheet

COLUMNS = ("recipe", "feature", "chosen", "folds", "frequency", "stability")


def stability_index(chosen: np.ndarray) -> float:
    """Nogueira, Sechidis and Brown's index, from folds by features: 1 for equal selections, 0 for random ones."""
    share = chosen.mean()
    if len(chosen) < 2 or share in (0, 1):
        return np.nan
    return float(1 - chosen.var(axis=0, ddof=1).mean() / (share * (1 - share)))


def stability_report(features: tuple[str, ...], kept: dict[str, list[np.ndarray]]) -> Sheet:
    """For each recipe, the features that any fold chose, most often chosen first."""
    rows: list[tuple[Any, ...]] = []
    for recipe, selections in kept.items():
        folds = len(selections)
        chosen = np.zeros((folds, len(features)), bool)
        for fold, selection in enumerate(selections):
            chosen[fold, selection] = True
        counts, index = chosen.sum(axis=0), stability_index(chosen)
        log.info(f"{recipe}: {counts.sum() / folds:.0f} features a fold, stability {index:.2f}")
        for feature in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
            rows.append((recipe, features[feature], counts[feature], folds, counts[feature] / folds, index))
    return Sheet({name: [row[at] for row in rows] for at, name in enumerate(COLUMNS)}, report=True)
