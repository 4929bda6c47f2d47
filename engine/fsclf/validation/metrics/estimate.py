"""An estimate: a figure, with what is needed to say how far it could be off."""

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class Estimate:
    """A prediction's influence is its weight times the figure's derivative by that weight.

    That is about how much the figure would fall without it. The influences add up to zero, and their squares add
    up to the figure's variance where rows are independent. This is the infinitesimal jackknife, which for the ROC AUC
    is DeLong's method.
    """

    value: float
    influence: np.ndarray
    resolution: float  # how far one surprising row would move the figure
    bounds: tuple[float, float] = (0, 1)
    optimism: float = 0  # by how much a small sample may flatter it
    classes: np.ndarray | None = None  # a mask of the classes that it depends on, if not all

    def minus(self, other: "Estimate") -> "Estimate":
        """The difference from another contender's figure on the same predictions."""
        span = self.bounds[1] - self.bounds[0]
        return replace(
            self,
            value=self.value - other.value,
            influence=self.influence - other.influence,
            resolution=(self.resolution + other.resolution) / 2,
            bounds=(-span, span),
            optimism=0,
        )


def weighted_mean(values: np.ndarray, weights: np.ndarray, rows: int, highest: float = 1) -> Estimate:
    """The mean of values from 0 to `highest`, which belong to so many different `rows`."""
    shares = weights / weights.sum()
    mean = float(np.clip((shares * values).sum(), 0, highest))
    return Estimate(mean, shares * (values - mean), 1 / rows, (0, highest))
