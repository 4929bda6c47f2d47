"""The Kaplan-Meier estimate of the chance to last past each time."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class SurvivalCurve:
    """A step function, with an entry for each distinct time at which a row's follow-up ended."""

    times: np.ndarray
    at_risk: np.ndarray  # the weight of the rows that were followed at least this long
    events: np.ndarray  # the weight of those whose event came at this time
    survival: np.ndarray  # the chance to last past this time

    def after(self, times: np.ndarray | float) -> np.ndarray:
        """The chance that the event comes later than each of these times."""
        return np.append(1.0, self.survival)[np.searchsorted(self.times, times, side="right")]

    def before(self, times: np.ndarray | float) -> np.ndarray:
        """The chance that the event comes at each of these times or later."""
        return np.append(1.0, self.survival)[np.searchsorted(self.times, times, side="left")]


def kaplan_meier(times: np.ndarray, events: np.ndarray, weights: np.ndarray | None = None) -> SurvivalCurve:
    """The curve of rows that were followed for `times`. Where `events` is false, the row was lost before its event."""
    weights = np.ones(len(times)) if weights is None else weights
    distinct, which = np.unique(times, return_inverse=True)
    ending = np.bincount(which, weights, len(distinct))
    happening = np.bincount(which, weights * events, len(distinct))
    at_risk = np.cumsum(ending[::-1])[::-1]
    hazard = np.divide(happening, at_risk, out=np.zeros(len(distinct)), where=at_risk > 0)
    return SurvivalCurve(distinct, at_risk, happening, np.cumprod(1 - hazard))
