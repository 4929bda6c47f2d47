"""The points of the curves and bands by which scores are judged. Folds and repeats are pooled."""

from typing import Any, NamedTuple

import numpy as np

from fsclf.learning.metrics import ratio, sweep
from fsclf.validation.predictions import Entry

MOST_POINTS = 400
MOST_CURVES = 8
BANDS = 10


class Scores(NamedTuple):
    """One class against the rest."""

    name: str
    positive: np.ndarray
    probability: np.ndarray

    def roc(self) -> tuple[np.ndarray, np.ndarray]:
        hits, alarms = self._sweep()
        return alarms / alarms[-1], hits / hits[-1]

    def precision_recall(self) -> tuple[np.ndarray, np.ndarray]:
        hits, alarms = self._sweep()
        precision = ratio(hits, hits + alarms)
        return hits / hits[-1], np.append(precision[1], precision[1:])

    def captured(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The share of rows flagged, and of the positives and negatives among them, whose widest gap is KS."""
        hits, alarms = self._sweep()
        return (hits + alarms) / len(self.positive), hits / hits[-1], alarms / alarms[-1]

    def bands(self) -> list[dict[str, Any]]:
        """Observed against expected, in up to ten bands of equally many rows."""
        edges = np.unique(np.quantile(self.probability, np.arange(1, BANDS) / BANDS))
        band = np.searchsorted(edges, self.probability)
        return [
            {
                "from": float(self.probability[rows].min()),
                "to": float(self.probability[rows].max()),
                "rows": int(rows.sum()),
                "expected": float(self.probability[rows].mean()),
                "observed": float(self.positive[rows].mean()),
            }
            for rows in band == np.unique(band)[:, None]
        ]

    def _sweep(self) -> tuple[np.ndarray, np.ndarray]:
        hits, alarms = sweep(self.positive, self.probability, np.ones((1, len(self.positive))))
        some = np.unique(np.linspace(0, hits.shape[1] - 1, MOST_POINTS).round().astype(int))
        return hits[0, some], alarms[0, some]


def scores_to_draw(entries: list[Entry]) -> list[Scores]:
    """The first few curves that are defined: one per contender or, with more than two classes, per class."""
    several_sets = len({entry.dataset for entry in entries}) > 1
    found: list[Scores] = []
    for entry in entries:
        run, classes = entry.run, entry.run.classes
        for label in range(len(classes)) if len(classes) > 2 else [1]:
            if len(found) < MOST_CURVES and run.has_probabilities and 0 < (run.actual == label).mean() < 1:
                parts = [several_sets and entry.dataset, entry.recipe, len(classes) > 2 and classes[label]]
                name = ", ".join(part for part in parts if part) or classes[label]
                found.append(Scores(name, run.actual == label, run.probabilities[:, label]))
    return found
