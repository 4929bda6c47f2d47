"""Where each feature's training values lay, and so which new values are out of place."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsclf.learning.preparation import quantiles
from fsclf.runtime.chunks import thinned

SAMPLED_ROWS = 4_000
QUARTILES = [0.25, 0.5, 0.75]
FENCE_DIVISOR = 16  # puts the fence of 100 normal values at about three standard deviations
FAR_RANGES, FAR_FACTOR = 3, 2


@dataclass(frozen=True)
class Extent:
    """Each array has a column per feature, which is NaN for one without a fixed scale, such as a category or a date."""

    ends: np.ndarray  # the least and the greatest value
    quartiles: np.ndarray
    size_ends: np.ndarray  # the same of the sizes: the absolute values, without the zeros
    size_quartiles: np.ndarray
    strangest: float  # the largest share of one training row's values that were outside the usual range

    @classmethod
    def of(cls, numbers: np.ndarray, usual: np.ndarray) -> "Extent":
        """From the training rows as `measurements` gives them, and the ends of each feature's usual range."""
        sample = thinned(numbers, SAMPLED_ROWS)
        ends, size_ends = _ends(numbers), _ends(sizes(sample))
        quartiles = np.where(np.isnan(ends[0]), np.nan, quantiles(sample, QUARTILES))
        size_quartiles = np.where(np.isnan(size_ends[0]), np.nan, quantiles(sizes(sample), QUARTILES))
        unusual = outside(sample, usual).sum(axis=1) / np.maximum((~np.isnan(sample)).sum(axis=1), 1)
        return cls(ends, quartiles, size_ends, size_quartiles, float(unusual.max()))

    @cached_property
    def fences(self) -> np.ndarray:
        """Limits that new values of the same population seldom pass. The longer a tail, the farther out its fence."""
        median = self.quartiles[1]
        tails, cores = np.abs(self.ends - median), np.abs(self.quartiles[[0, 2]] - median)
        margins = np.divide(np.square(tails), FENCE_DIVISOR * cores, out=np.full(tails.shape, np.inf), where=cores > 0)
        margins[tails == 0] = 0
        return self.ends + margins * [[-1], [1]]

    @cached_property
    def far_limits(self) -> np.ndarray:
        """Limits past the fences that not even a trend reaches, such as that of a year or of prices."""
        least, greatest = self.ends
        margin = FAR_RANGES * (greatest - least)
        low = np.minimum(least - margin, np.minimum(least / FAR_FACTOR, least * FAR_FACTOR))
        high = np.maximum(greatest + margin, np.maximum(greatest / FAR_FACTOR, greatest * FAR_FACTOR))
        limits = np.array([np.minimum(low, self.fences[0]), np.maximum(high, self.fences[1])])
        return np.where(greatest > least, limits, np.nan)  # a constant has no scale to be off


def outside(numbers: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Which values are below the first row of limits or above the second."""
    return (numbers < limits[0]) | (numbers > limits[1])


def sizes(numbers: np.ndarray) -> np.ndarray:
    """Absolute values, with NaN for zero, which is the same in any units."""
    return np.where(numbers == 0, np.nan, np.abs(numbers))


def _ends(numbers: np.ndarray) -> np.ndarray:
    return np.array([np.fmin.reduce(numbers), np.fmax.reduce(numbers)])
