"""The points of the curves and bands by which scores are judged. Folds and repeats are pooled."""

from typing import NamedTuple

import numpy as np

from fsclf.learning.metrics import count_by_score, ranked_classes, ratio
from fsclf.validation.predictions.reading import Entry
from fsclf.validation.run import members

MOST_POINTS = 400
MOST_IN_A_PANEL = 10
BANDS = 10


class Scores(NamedTuple):
    """One class against the rest."""

    name: str
    positive: np.ndarray
    probability: np.ndarray
    weights: np.ndarray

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
        return (hits + alarms) / self.weights.sum(), hits / hits[-1], alarms / alarms[-1]

    def reliability(self) -> tuple[list[float], list[float]]:
        """The mean probability and the observed rate of each band."""
        expected, observed = (
            [np.average(values[rows], weights=self.weights[rows]) for rows in self.bands()]
            for values in (self.probability, self.positive)
        )
        return expected, observed

    def bands(self) -> list[np.ndarray]:
        """The positions of the rows in up to ten bands of about equal weight, by rising probability."""
        level = np.unique(self.probability, return_inverse=True)[1]
        shares = np.bincount(level, self.weights) / self.weights.sum()
        middles = np.cumsum(shares) - shares / 2
        return members((middles * BANDS).astype(int)[level])

    def _sweep(self) -> tuple[np.ndarray, np.ndarray]:
        """The weight of the positives and of the negatives that are flagged as a threshold falls, from none."""
        counts = count_by_score(self.positive, self.probability, self.weights)[1]
        falling = counts[:, counts.any(axis=0)][:, ::-1]
        alarms, hits = np.pad(np.cumsum(falling, axis=1), [(0, 0), (1, 0)])
        shown = np.unique(np.linspace(0, len(hits) - 1, MOST_POINTS).round().astype(int))
        return hits[shown], alarms[shown]


def curves_of(entry: Entry, with_dataset: bool = False) -> list[Scores]:
    """Every curve that is defined: that of the positive class, or with more than two classes one for each."""
    run, curves = entry.run, []
    if run.probabilities is None:
        return []
    for label in ranked_classes(len(run.classes)):
        if 0 < run.rows_by_class[label] < run.rows_by_class.sum():
            parts = [with_dataset and entry.dataset, entry.recipe, len(run.classes) > 2 and run.classes[label]]
            name = ", ".join(part for part in parts if part) or run.classes[label]
            curves.append(Scores(name, run.actual == label, run.probabilities[:, label], run.weights))
    return curves


def in_panels(entries: list[Entry]) -> list[list[Scores]]:
    """All the curves, in as few pictures as stay legible: one, or else one for each data set, or for each entry."""
    several_sets = len({entry.dataset for entry in entries}) > 1
    curves = [curves_of(entry, several_sets) for entry in entries]
    if sum(map(len, curves)) <= MOST_IN_A_PANEL:
        keys = [""] * len(entries)
    else:
        keys = [entry.dataset if len(entry.run.classes) == 2 else str(at) for at, entry in enumerate(entries)]
    panels: dict[str, list[Scores]] = {}
    for key, own in zip(keys, curves):
        panels.setdefault(key, []).extend(own)
    return [panel for panel in panels.values() if panel]
